// demo [--count N] [--every-ms MS]
// Opens made-up cases, pinned to the scripted model, for the running services to deliberate. Their ids begin with
// `demo-` and their panel is `scripted`. It submits them itself, because intake would pin the real panel.
// With each case it also sends a message of the live feed, for a ward of made-up patients.
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { WINDOW_HOURS, type ClinicalCase } from '#ehr/pure';
import { telemetry } from '#platform/monitoring/telemetry';
import { retryThroughOutage } from '#platform/runtime/outages';
import { loadSettings, openPlatform } from '#product';
import { startStages } from '#stages';
import { listStays } from '#stay/host/board';
import { acceptWatched } from '#stay/host/watch/feed-watch';
import { startProbeServer } from '#telemetry';
import { DemoWard, readSamples, WARDS } from './demo-ward';

const SHORTEST_STAY_HOURS = 30;
const SHARE_OF_VALUES_KEPT = 0.8;
const NO_SITTINGS = ['hours=[]', 'onBandChange=false', 'onCritical=false', 'onSupport=false'].map(
  (each) => `stay.${each}`,
);

/** A sample cut short and thinned out, so that risks and panels vary. */
function variation(sample: ClinicalCase): ClinicalCase {
  const lastHour = SHORTEST_STAY_HOURS + Math.random() * (WINDOW_HOURS - SHORTEST_STAY_HOURS);
  const observations = sample.observations.filter(
    ({ hour }) => hour <= lastHour && Math.random() < SHARE_OF_VALUES_KEPT,
  );
  return { ...sample, caseId: `demo-${crypto.randomUUID().slice(0, 8)}`, observations };
}

async function main(): Promise<void> {
  const { values } = parseArgs({
    options: { count: { type: 'string', default: '1800' }, 'every-ms': { type: 'string', default: '2000' } },
  });
  const samples = await readSamples();

  // Intake opens a stay's deliberations, with the real panel. Where that is a language model, the ward never calls it.
  const hasRealModel = loadSettings().llm.url !== undefined;
  const platform = openPlatform(loadSettings({ set: hasRealModel ? NO_SITTINGS : [] }), 'service');
  const monitor = await platform.use(telemetry);
  const relay = await startStages(platform, []);
  const { host, port } = platform.settings.gateway;
  const probes = await startProbeServer({ host, port, telemetry: monitor, health: relay.health });
  const pages = await retryThroughOutage(platform, () =>
    Promise.all(WARDS.map((ward) => listStays(platform, { ward }))),
  );
  const ward = new DemoWard(
    samples,
    pages.flatMap(({ rows }) => rows),
    !hasRealModel,
  );
  for (let sent = 0; sent < Number(values.count); sent++) {
    const input = variation(samples[sent % samples.length] as ClinicalCase);
    await retryThroughOutage(platform, () => platform.deliberations.submit('mortality', input));
    const bytes = Buffer.from(JSON.stringify(ward.nextFragment()));
    await retryThroughOutage(platform, () => acceptWatched(platform, { way: 'http', named: 'demo', bytes }));
    await sleep(Number(values['every-ms']));
  }
  await relay.stop();
  await probes.stop();
  await platform.close();
}

main().catch((error: unknown) => {
  console.error(error);
  process.exit(1);
});
