import { setTimeout as sleep } from 'node:timers/promises';
import { startScriptedModel } from '#test/scripted-model';
import { eventually, gate } from '#test/stack';
import { asLines, idsOf, stays } from '#test/stack-cases';
import { MORTALITY_STAGES } from '#test/stack-compose';
import { Deployment } from '#test/stack-deployment';
import type { LocalStack } from '../../infra/stack/local-stack';
import { planFaults } from './faults';

/** A run is given up when nothing has been recorded for this long. The sweeper's longest wait is shorter. */
const STANDSTILL_MS = 300_000;

export interface ChaosPlan {
  readonly stays: number;
  readonly rounds: number;
  readonly victims: readonly string[];
  readonly seed: string;
}

export const FULL: ChaosPlan = { stays: 1000, rounds: 3, victims: MORTALITY_STAGES, seed: '1' };
export const SHORT: ChaosPlan = { stays: 40, rounds: 1, victims: ['intake', 'consultation', 'fusion'], seed: '1' };

async function progressOf(
  deployment: Deployment,
): Promise<{ accepted: number; running: number; events: number; unpublished: number }> {
  const [progress] = await deployment.sql(`
    SELECT count(*)::int AS accepted, count(*) FILTER (WHERE status = 'running')::int AS running,
           coalesce(sum(sequence), 0)::int AS events, (SELECT count(*)::int FROM outbox) AS unpublished FROM streams`);
  return progress;
}

/** Until the condition holds, for as long as events keep coming. Returns whether it held. */
async function whileMoving(
  deployment: Deployment,
  isDone: (progress: any) => boolean | Promise<boolean>,
): Promise<boolean> {
  for (let seen = -1; ;) {
    const next = async () => {
      const progress = await progressOf(deployment);
      const done = await isDone(progress);
      return (done || progress.events > seen) && { done, events: progress.events };
    };
    const step = await eventually('progress', next, { limitMs: STANDSTILL_MS }).catch(() => undefined);
    if (!step || step.done) return step !== undefined;
    seen = step.events;
    await sleep(200);
  }
}

/** Streams stays through the six services while faults are injected, prints what happened, and says whether all held. */
export async function runChaos(stack: LocalStack, plan: ChaosPlan): Promise<boolean> {
  const { cases, source } = await stays(plan.stays);
  const model = await startScriptedModel({ delayMs: 200, keepCalls: false });
  const deployment = await Deployment.create({ ...model.env, CONSILIUM_KAFKA_SESSION_TIMEOUT_SECONDS: '10' });
  const startedAt = Date.now();
  const clock = () => `${Math.round((Date.now() - startedAt) / 1000)} s`.padStart(7);
  try {
    console.log(`Chaos: ${cases.length} ${source}, each sent twice; a scripted model; seed ${plan.seed}`);
    await Promise.all(MORTALITY_STAGES.map((stage) => deployment.launchComposed(stage).ready()));
    const faults = planFaults(stack, deployment, plan);
    const send = (lines: string[]) => eventually('Kafka', () => deployment.produce('cases', lines).then(() => true));
    const lines = asLines(cases);
    const cut = (index: number) => Math.round((Math.max(index, 0) * lines.length) / faults.length);
    const slice = (index: number) => lines.slice(cut(index), cut(index + 1));

    for (const [index, fault] of faults.entries()) {
      // Each fault meets new work. A slice's second copy comes with the next slice, and so after a fault.
      await send([...slice(index), ...slice(index - 1)]);
      await whileMoving(deployment, ({ accepted }) => accepted > cut(index));
      // The model holds its answers until the blow has fallen, so that it falls on calls in flight.
      const { open, opened } = gate();
      model.script.answer = () => opened.then(() => undefined);
      await whileMoving(deployment, ({ running }) => model.inFlight > 0 || running === 0);
      const { running } = await progressOf(deployment);
      console.log(`${clock()}  ${fault.name} (${running} deliberations open, ${model.inFlight} model calls in flight)`);
      await fault.strike().finally(open);
      await fault.mend?.();
    }
    await send(slice(faults.length - 1));

    // The repeats must have been read too, or they would prove nothing.
    const isCaughtUp = async () => /intake-cases",topic="[^"]+"\} 0$/m.test(await liveIntake(deployment).metrics());
    const settled = await whileMoving(
      deployment,
      ({ accepted, running, unpublished }) => accepted >= cases.length && running + unpublished === 0 && isCaughtUp(),
    );
    console.log(`${clock()}  ${settled ? 'all is done' : 'gave up: nothing moves'}`);
    const held = (await report(deployment, idsOf(cases), faults.length, model.received)) && settled;
    console.log(`chaos: ${held ? '1 passed, 0 failed' : '0 passed, 1 failed'}`);
    return held;
  } finally {
    await deployment.close();
    await model.stop();
  }
}

const liveIntake = ({ services }: Deployment) =>
  services.findLast(({ name, isRunning }) => name === 'intake' && isRunning)!;

async function report(deployment: Deployment, caseIds: string[], faults: number, modelCalls: number): Promise<boolean> {
  const inLog = await deployment.predictionsInLog();
  const published = (await deployment.consume('prediction.fused')).map(({ value }) => JSON.parse(value!).caseId);
  const onTopic = new Set(published);
  const verified = await deployment.cli(['verify', '--all']);
  const mustBeZero = {
    'cases lost': caseIds.filter((id) => !inLog.get(id)).length,
    'cases with more than one prediction in the log': caseIds.filter((id) => inLog.get(id)! > 1).length,
    'cases with no prediction on the topic': caseIds.filter((id) => !onTopic.has(id)).length,
    'dead letters': (await deployment.consume('dead-letter')).length,
    'services that ended by themselves': deployment.services.filter(({ hasCrashed }) => hasCrashed).length,
    'exit status of verify --all': verified.status,
  };
  const figures = {
    'faults injected': faults,
    ...mustBeZero,
    'extra copies of predictions on the topic': published.length - onTopic.size,
    'model calls': modelCalls,
    'model calls repeated': modelCalls - (await deployment.recordedModelCalls()),
  };
  for (const [name, value] of Object.entries(figures)) console.log(`${name.padEnd(48)}${String(value).padStart(7)}`);

  const held = Object.values(mustBeZero).every((value) => value === 0);
  if (!held) {
    console.log(verified.stdout, verified.stderr, (await deployment.cli(['list', '--status', 'failed'])).stdout);
    for (const { name, log } of deployment.services) console.log(`--- ${name}\n${log.slice(-1500)}`);
  }
  return held;
}
