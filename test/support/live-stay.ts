import { readFragments, type ClinicalCase } from '#ehr';
import { CATALOGUE } from '#ehr/pure';
import {
  changeWith,
  drive,
  findDivergence,
  openDeliberation,
  performWith,
  serializeEvent,
  statusOf,
  type Deliberation,
  type Workflow,
} from '#engine';
import type { BundleSummary } from '#experts/pure';
import { optionsSchema as mortalityOptions } from '#mortality/rules';
import { carryOf, isLong } from '../../libs/stay/src/rules/carry';
import { optionsSchema, settingsOf } from '../../libs/stay/src/rules/options';
import { admit } from '../../libs/stay/src/rules/record';
import { courseOf } from '../../libs/stay/src/rules/result';
import type { StayState } from '../../libs/stay/src/rules/state';
import { stayWorkflow } from '../../libs/stay/src/rules/workflow';
import { BUNDLE } from './mortality';

const TIME = '2024-01-01T00:00:00.000Z';

/** A tenth of the last lactate. */
const byLactate = ({ observations }: ClinicalCase): number =>
  Math.min(1, (observations.findLast((it) => it.variable === 'lactate')?.value ?? 0) / 10);

export interface Ward {
  /** Milliseconds between two messages. */
  readonly pace?: number;
  readonly experts?: (stay: ClinicalCase) => number | Promise<number>;
  readonly bundle?: BundleSummary;
  readonly panel?: () => void;
  /** When the stay goes on in a new stream. */
  readonly continues?: (state: StayState) => boolean;
}

/** A stay's rules, run in memory. */
export function openStay(options = {}, ward: Ward = {}) {
  const { pace = 1, experts = byLactate, bundle = BUNDLE, panel, continues = isLong } = ward;
  const pinned = {
    settings: settingsOf(optionsSchema.parse(options)),
    bundle,
    catalogue: CATALOGUE,
    assessing: mortalityOptions.parse({}),
  };
  const streams: any[][] = [];
  const submitted: ClinicalCase[] = [];
  const withdrawn: string[] = [];
  /** Messages that arrive while an effect is in flight. */
  const meanwhile: (object | string)[] = [];
  let current: Deliberation;
  let now = 0;
  let assessments = 0;

  const state = () => current.state as StayState;
  function open(input: object) {
    const data = { workflow: 'stay', version: 2, pins: {}, subject: { caseId: '17' }, input };
    streams.push([serializeEvent({ type: 'stay.opened', data }, 1, TIME, null)]);
    current = openDeliberation('id', stayWorkflow as Workflow, streams.at(-1)![0], pinned);
  }
  function commit({ events, after }: any) {
    streams.at(-1)!.push(...events);
    current = after;
  }
  async function receive(message: object | string) {
    const text = typeof message === 'string' ? message : JSON.stringify({ caseId: '17', ...message });
    const drafts = await readFragments(Buffer.from(text));
    if (state().task?.kind !== 'deliberate' && continues(state())) {
      commit(changeWith(current, [{ type: 'stay.closed', data: { reason: 'length' } }], TIME));
      open({ caseId: '17', carried: carryOf('id', state()) });
    }
    commit(changeWith(current, admit(state().record, drafts, (now += pace)), TIME));
  }
  async function perform({ kind, attachment, deliberationId }: any) {
    for (const message of meanwhile.splice(0, 7)) await receive(message);
    if (kind === 'stay.withdraw') withdrawn.push(deliberationId);
    if (kind === 'experts') {
      assessments += 1;
      return { risk: await experts(attachment) };
    }
    if (kind !== 'stay.deliberate') return {};
    panel?.();
    return { deliberationId: String(submitted.push(attachment)) };
  }
  async function work() {
    const stream = streams.length;
    const journal = {
      catchUp: async () => (stream === streams.length ? current : undefined),
      async append(before: Deliberation, change: object) {
        if (before !== current) return false;
        commit(change);
        return true;
      },
    };
    await drive(current, { journal, outcomes: performWith(() => ({ perform }), new AbortController().signal) });
  }
  async function burst(...messages: (object | string)[]) {
    meanwhile.push(...messages);
    while (meanwhile.length > 0 || statusOf(current) === 'running') {
      if (meanwhile.length > 0) await receive(meanwhile.shift()!);
      await work();
    }
    if (current.failure) throw new Error(current.failure.cause);
  }
  open({ caseId: '17' });

  return {
    submitted,
    withdrawn,
    streams,
    state,
    burst,
    assessments: () => assessments,
    course: () => courseOf(state()),
    sittings: () => state().course.sittings.map(({ trigger, hour }) => `${trigger} ${hour}`),
    /** Each message is dealt with before the next comes. */
    async trickle(...messages: (object | string)[]) {
      for (const message of messages) await burst(message);
    },
    divergences: () =>
      streams.flatMap((events) => findDivergence({ id: 'id', workflow: stayWorkflow, pinned, events }) ?? []),
  };
}
