import type { INestMicroservice, Type } from '@nestjs/common';
import { isForOtherStages, repeat, type Listener, type Subscription } from '#bus';
import { UsageError } from '#engine';
import { isOutage } from '#event-log';
import type { Platform } from '#platform';
import { serviceLayouts, type ServiceLayout } from '#platform/bus/layout';
import { telemetry } from '#platform/monitoring/telemetry';
import { tracing } from '#platform/monitoring/tracing';
import { classify } from '#platform/runtime/classify';
import type { Health } from '#telemetry';
import { CasesController } from './cases.controller';
import { assessHealth } from './health';
import { startMicroservice } from './microservice';
import { stageController } from './stage.controller';
import { topicController } from './topic.controller';
import { openTransport } from './transport';

const SWEEP_EVERY_MS = 2000;

export interface RunningStages {
  /** Finishes the effects in flight, publishes their events, and leaves the rest to whoever runs next. */
  stop(): Promise<void>;
  health(): Promise<Health>;
}

interface Entrance extends Subscription {
  readonly controller: Type;
  /** Takes input from producers, in the order in which they sent it. */
  readonly isIntake: boolean;
}

export function serviceNames(platform: Platform): string[] {
  return serviceLayouts(platform.workflows).map(({ name }) => name);
}

function entrancesOf(
  platform: Platform,
  { inputs, stages }: ServiceLayout,
  onKafka: boolean,
  neighbours: readonly string[],
): Entrance[] {
  const declared = platform.workflows.all.flatMap(({ topics = [] }) => topics);
  const intake = inputs.map((input) => {
    const topic = declared.find(({ name }) => input.topics.includes(name));
    return { ...input, controller: topic ? topicController(topic, platform) : CasesController, isIntake: true };
  });
  const work = (id: string, stage: string): Promise<void> => platform.work(id, stage, neighbours);
  return [
    ...(onKafka ? intake : []),
    ...stages.map((stage) => ({ ...stage, controller: stageController(stage, work), isIntake: false })),
  ];
}

async function resumeWorkflows(
  platform: Platform,
  entrances: readonly Entrance[],
  stopping: AbortSignal,
): Promise<void> {
  for (const workflow of platform.workflows.all) {
    const isRunHere = workflow.versions.some(({ stages }) => entrances.some(({ group }) => group in stages));
    if (isRunHere) await workflow.resume?.(platform, stopping);
  }
}

/** Runs the named services, or all. With none named, it still relays this process's events, and a service sweeps. */
export async function startStages(platform: Platform, names = serviceNames(platform)): Promise<RunningStages> {
  const services = serviceLayouts(platform.workflows).filter(({ name }) => names.includes(name));
  const unknown = names.find((name) => !serviceNames(platform).includes(name));
  if (unknown) throw new UsageError(`unknown service '${unknown}'. Known: ${serviceNames(platform).join(', ')}.`);

  const { logger, flow } = await platform.use(telemetry);
  const log = await platform.log();
  const { bus, kafka, startRelay } = await openTransport(platform, logger);
  const isService = platform.mode === 'service';
  // Taking another stage's pure steps along spares a commit, but that stage would then have no span and no timing.
  const isWatched = isService || (await platform.use(tracing)) !== undefined;
  const neighbours = isWatched ? [] : services.flatMap(({ stages }) => stages.map(({ group }) => group));
  const entrances = services.flatMap((service) => entrancesOf(platform, service, kafka !== undefined, neighbours));
  const topicName = (topic: string): string => `${platform.settings.kafka.topicPrefix}.${topic}`;

  const listeners = new Map<string, Listener>();
  const apps: INestMicroservice[] = [];
  for (const { group, topics, controller, isIntake } of entrances) {
    const listener = bus.listener({
      group,
      ordered: isIntake,
      skips: (message) => !isIntake && isForOtherStages(message, group),
      standsAside: () => (log.isCutOff ? 'the database is out of reach, so other replicas get its work' : undefined),
      // In a command, the error has already reached whoever waits for the deliberation.
      classify: isService ? classify : () => 'refused',
      onSetAside({ topic, headers }, err) {
        if (kafka) flow.deadLetters({ topic: topicName(topic) });
        if (isIntake) flow.rejected({ source: 'kafka' });
        else if (isService)
          logger.error({ deliberationId: headers.ce_subject, stage: group, err }, 'A stage could not run');
      },
    });
    listeners.set(group, listener);
    apps.push(await startMicroservice(platform, controller, listener));
    // An alert sees the first dead letter only if the counter was there before it.
    if (kafka) for (const topic of topics) flow.deadLetters({ topic: topicName(topic) }, 0);
  }

  const relay = startRelay();
  const sweepFailed = (err: unknown): void => void (isOutage(err) || logger.error({ err }, 'The sweeper failed'));
  const stopSweeping = isService ? repeat(SWEEP_EVERY_MS, () => log.sweep(), sweepFailed) : undefined;
  const unwatchLag =
    kafka &&
    flow.consumerLag(async () => {
      const { groups } = await kafka.describe(entrances);
      return groups.flatMap(({ group, lags }) => lags.map(({ topic, lag }) => ({ group, topic, value: lag })));
    });
  // A process with no consumer makes the topics too. If it cannot yet, its first publish will.
  kafka?.createTopics().catch(() => undefined);

  const ending = new AbortController();
  const resumed = isService ? resumeWorkflows(platform, entrances, ending.signal) : undefined;
  resumed?.catch((err: unknown) => logger.error({ err }, 'What an earlier release left could not be taken up'));

  let stopping: Promise<void> | undefined;
  async function stop(): Promise<void> {
    if (isService) platform.drain();
    ending.abort();
    unwatchLag?.();
    void stopSweeping?.();
    await Promise.all(apps.map((app) => app.close()));
    await relay.stop();
  }
  return {
    stop: () => (stopping ??= stop()),
    health: () => assessHealth({ log, listeners, relayProblem: relay.problem, isStopping: stopping !== undefined }),
  };
}
