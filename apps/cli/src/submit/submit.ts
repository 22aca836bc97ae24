import { existsSync } from 'node:fs';
import { readCases } from '#ehr';
import { UsageError } from '#engine';
import type { DeliberatingHost, SettingsFlags } from '#platform';
import { usesKafka } from '#platform/bus/kafka';
import { warn, withPlatform, type Format } from '../common';
import { inputOptions, type InputFlags } from '../input-options';
import { Tally } from '../tally';
import type { Destination } from './destination';
import { outcomePrinter } from './outcome-printer';
import { playLive } from './play-live';
import { sendCases } from './send-cases';

export interface SubmitFlags extends SettingsFlags, InputFlags {
  readonly format: Format;
  readonly rate?: number;
  readonly wait?: boolean;
  readonly timeout?: number;
  readonly live?: boolean;
  readonly speed?: number;
  readonly url?: string;
  readonly port?: number;
}

export async function submit(paths: readonly string[], flags: SubmitFlags): Promise<void> {
  refuseContradictions(flags);
  const url = flags.url ?? (flags.port === undefined ? undefined : `http://127.0.0.1:${flags.port}`);
  await withPlatform(
    { config: flags.config, set: url === undefined ? [] : [`gateway.url=${url}`] },
    {},
    async (platform) => {
      const destination =
        url === undefined && usesKafka(platform) ? await toKafka(platform, flags) : await toGateway(platform);
      const source = readCases(paths, { ...(await inputOptions(flags, platform.settings)), wholeStay: flags.live });
      const tally = new Tally(await outcomePrinter(platform, flags));
      await (flags.live ? playLive : sendCases)(source, destination, flags, tally);
      if (tally.isEmpty) throw new UsageError(`no case was found in ${paths.join(', ')}`);
      warn(`${tally.summary()}, by ${destination.name}.`);
    },
  );
}

function refuseContradictions({ atHour, format, wait, timeout, live, speed, url, port }: SubmitFlags): void {
  if (speed !== undefined && !live) throw new UsageError('--speed needs --live');
  if (atHour !== undefined && live) throw new UsageError('--at-hour assesses one window, so it cannot go with --live');
  if (timeout !== undefined && !wait) throw new UsageError('--timeout needs --wait');
  if (format === 'fhir' && !wait) throw new UsageError('--format fhir writes results, so it needs --wait');
  if (url !== undefined && port !== undefined) throw new UsageError('give --url or --port, not both');
}

async function toGateway({ settings }: DeliberatingHost): Promise<Destination> {
  return (await import('./gateway-destination.js')).gatewayDestination(settings);
}

async function toKafka(host: DeliberatingHost, { wait }: SubmitFlags): Promise<Destination> {
  const { databaseUrl, dataDir } = host.settings;
  if (wait && !databaseUrl && !existsSync(dataDir)) {
    throw new UsageError(
      "With Kafka, --wait reads the platform's log. Set CONSILIUM_DATABASE_URL, or send by the gateway with --url.",
    );
  }
  return (await import('./kafka-destination.js')).kafkaDestination(host);
}
