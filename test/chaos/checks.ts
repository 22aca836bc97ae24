import { groupBy, type Findings, type Served } from './findings';
import type { Patient } from './patients';

export type Verdict = ReturnType<typeof judge>;

/** Each check, with whatever fails it: mostly case ids. `erasedAt` says when each erasure was confirmed. */
export function judge(patients: readonly Patient[], erasedAt: ReadonlyMap<string, number>, found: Findings) {
  const { deliberations, current, published, roll } = found;
  const idsWhere = <Item extends { caseId: string }>(items: readonly Item[], fails: (item: Item) => unknown) =>
    items.filter(fails).map(({ caseId }) => caseId);
  const kept = patients.filter(({ isErased }) => !isErased);
  const erased = patients.filter(({ isErased }) => isErased);

  const hasLastResult = ({ caseId, pulses }: Patient) =>
    published.get(current.get(caseId)?.deliberationId ?? '')?.asOfHour === pulses.at(-1)!.hour;
  const hasWholeStay = ({ caseId, pulses }: Patient) => {
    const { state, observations = [] } = found.stays.get(caseId) ?? {};
    const known = observations.filter(({ variable }) => variable === 'heart_rate');
    const asText = (values: Patient['pulses']) => values.map(({ hour, value }) => `${value} at ${hour}`).join();
    return state === 'discharged' && asText(known) === asText(pulses);
  };
  const isCurrent = (caseId: string, [shown, ...others]: readonly Served[] = []) =>
    others.length === 0 &&
    shown !== undefined &&
    shown.revision === current.get(caseId)?.revision &&
    shown.deliberationId === current.get(caseId)?.deliberationId;
  const isCurrentInApi = (caseId: string) =>
    isCurrent(caseId, found.listed.get(caseId)) &&
    (!found.shown.has(caseId) || isCurrent(caseId, [found.shown.get(caseId)]));
  /** A receiver keeps the highest revision, as the manual tells it to. */
  const highestTaken = (caseId: string) =>
    (found.taken.get(caseId) ?? [])
      .filter(({ type }) => type.startsWith('result.'))
      .sort((a, b) => b.revision - a.revision)
      .slice(0, 1);
  const isAfterErasure = ({ caseId, at }: { caseId: string; at: number }) => at > (erasedAt.get(caseId) ?? Infinity);

  const whole = new Set(idsWhere(kept, ({ route }) => route === 'cases'));
  const versions = groupBy(
    [...published.values()].filter(({ caseId }) => whole.has(caseId)),
    ({ caseId, asOfHour, bundle }) => `${caseId} ${asOfHour} ${bundle}`,
  );
  const bundleOf = ({ deliberationId }: Served) => published.get(deliberationId)?.bundle;
  const oldBundle = bundleOf(deliberations[0]!);
  const hasWrongBundle = (it: Findings['deliberations'][number]) =>
    bundleOf(it) === oldBundle ? it.openedAt.getTime() > roll.until : it.openedAt.getTime() < roll.from;

  return {
    'cases and stays with no result on their last value': idsWhere(kept, (it) => !hasLastResult(it)),
    'stays that lack an acknowledged message': idsWhere(kept, (it) => it.route !== 'cases' && !hasWholeStay(it)),
    'deliberations without one prediction, logged and published': idsWhere(
      deliberations,
      ({ predictions, deliberationId }) => predictions !== 1 || !published.has(deliberationId),
    ),
    'repeats that were deliberated again': [...versions.values()].flatMap(([, again]) => again?.caseId ?? []),
    'deliberations under the wrong bundle': idsWhere(deliberations, hasWrongBundle),
    'erased, but in a table': found.tracesInTables,
    'erased, but shown by the API': idsWhere(
      erased,
      ({ caseId }) => found.shown.get(caseId) ?? found.stays.get(caseId) ?? found.listed.get(caseId),
    ),
    'erased, but with no tombstone last on the topic': idsWhere(erased, ({ caseId }) => found.onTopic.has(caseId)),
    'erased, but with a later prediction': idsWhere(found.predictions, isAfterErasure),
    'erased, but with a later result at the webhook': idsWhere(erased, ({ caseId }) =>
      found.taken.get(caseId)?.some((it) => it.type === 'result.current' && isAfterErasure(it)),
    ),
    'not current on the topic': idsWhere(kept, ({ caseId }) => !isCurrent(caseId, found.onTopic.get(caseId))),
    'not current in the API': idsWhere(kept, ({ caseId }) => !isCurrentInApi(caseId)),
    'not current at the webhook': idsWhere(kept, ({ caseId }) => !isCurrent(caseId, highestTaken(caseId))),
    'dead letters': found.deadLetters.map(({ key, headers }) => `${key}: ${headers['dead-letter-cause']}`),
    'services that ended by themselves': found.crashed,
    'failures of verify --all': found.verified.status === 0 ? [] : [found.verified.stdout + found.verified.stderr],
  };
}
