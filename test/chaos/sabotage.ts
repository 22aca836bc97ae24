import { randomUUID } from 'node:crypto';
import type { Verdict } from './checks';
import type { Findings } from './findings';
import type { Hospital } from './hospital';
import type { Patient } from './patients';
import type { Site } from './site';

/**
 * Does, to an installation that has passed, the harm that each check is there to find, each to a case of its own.
 * Returns what each check must then name.
 */
export async function sabotage(
  site: Site,
  hospital: Hospital,
  patients: readonly Patient[],
  found: Findings,
): Promise<Record<keyof Verdict, string>> {
  const { deployment } = site;
  const spare = [...patients];
  const take = (fits: (patient: Patient) => boolean): Patient => spare.splice(spare.findIndex(fits), 1)[0]!;
  const isWhole = ({ route, isErased }: Patient) => route === 'cases' && !isErased;
  const takeCorrected = () => take((it) => isWhole(it) && new Set(it.messages).size > 1);
  const [setBack, twiceListed] = [takeCorrected(), takeCorrected()];
  const thinned = take(({ route, isErased }) => route === 'observations' && !isErased);
  const risen = take(({ route, isErased }) => route === 'cases' && isErased);
  const late = spare.findLast(isWhole)!;
  const [unfused, doubled, stale, unsent, altered] = Array.from({ length: 5 }, () => take(isWhole).caseId);
  const idOf = (caseId?: string) => found.current.get(caseId!)!.deliberationId;

  const sendAnew = (patient: Patient, message: string) => hospital.produce(patient.route, [{ patient, message }]);
  await sendAnew(setBack, setBack.messages[0]!);
  await sendAnew(risen, risen.messages[0]!);
  const cancelled = { variable: 'heart_rate', ...thinned.pulses[0], status: 'cancelled' };
  await sendAnew(thinned, JSON.stringify({ caseId: thinned.caseId, observations: [cancelled] }));
  await deployment.produce('cases', ['garbled\t{'], '-K', '\t');

  const again = { ...found.published.get(idOf(doubled)), deliberationId: randomUUID() };
  await deployment.produce('prediction.fused', [JSON.stringify(again)]);
  const { key, value } = (await deployment.consume('risk.current')).find((it) => it.value?.includes(idOf(stale)))!;
  const older = `${key}\t${JSON.stringify({ ...JSON.parse(value!), revision: 0 })}`;
  await deployment.produce('risk.current', [older], '-K', '\t', '-X', 'partitioner=murmur2');

  const streamsOf = 'SELECT stream_id FROM subjects WHERE case_id = $1';
  await deployment.sql(`UPDATE streams SET precedence = 1 << 30 WHERE id IN (${streamsOf})`, [twiceListed.caseId]);
  await deployment.sql('UPDATE current_results SET revision = revision + 1 WHERE stream_id = $1', [idOf(unsent)]);
  await deployment.sql(`UPDATE streams SET opened_at = 'epoch' WHERE id = $1`, [idOf(late.caseId)]);
  await deployment.sql(`UPDATE events SET type = 'x' WHERE stream_id = $1 AND type = 'prediction.fused'`, [
    idOf(unfused),
  ]);
  await deployment.sql(`UPDATE payloads SET body = '{}' WHERE stream_id = $1 AND sequence > 1`, [idOf(altered)]);

  const bystander = await deployment.launch(['board']).listening();
  bystander.signal('SIGKILL');
  await bystander.exited;

  return {
    'cases and stays with no result on their last value': setBack.caseId,
    'stays that lack an acknowledged message': thinned.caseId,
    'deliberations without one prediction, logged and published': unfused!,
    'repeats that were deliberated again': doubled!,
    'deliberations under the wrong bundle': late.caseId,
    'erased, but in a table': risen.caseId,
    'erased, but shown by the API': risen.caseId,
    'erased, but with no tombstone last on the topic': risen.caseId,
    'erased, but with a later prediction': risen.caseId,
    'erased, but with a later result at the webhook': risen.caseId,
    'not current on the topic': stale!,
    'not current in the API': twiceListed.caseId,
    'not current at the webhook': unsent!,
    'dead letters': 'garbled',
    'services that ended by themselves': bystander.name,
    'failures of verify --all': idOf(altered),
  };
}
