import { caseToFragments } from '#ehr';
import { quantile } from '#evaluation/pure';
import { startGateway } from '#gateway';
import { startStages } from '#stages';
import { acceptFragment } from '#stay/host/feed';
import { WITHOUT_ENCODER } from '#test/cli';
import { call } from '#test/gateway';
import { sampleStay } from '#test/mortality';
import { startEhr } from '#test/outlet-peers';
import { openTestPlatform } from '#test/platform';
import { repeated, type Row } from './figures';

const SERVICE = '/cds-services/consilium-mortality';

/** Other patients' rows, written straight into the projection, which is all that the search for a patient reads. */
const othersOf = (count: number): string => `
  WITH others AS (
    INSERT INTO streams (id, workflow, opened_at, updated_at, sequence, head, sealed, status, due)
    SELECT gen_random_uuid(), 'mortality', now(), now(), 25, '', true, 'completed', '{}' FROM generate_series(1, ${count})
    RETURNING id, position)
  INSERT INTO subjects (stream_id, identity, case_id, patient_id, identifiers)
  SELECT id, id::text, 'other-' || position, 'other-' || position,
         jsonb_build_array(jsonb_build_object('value', 'other-' || position, 'authority', 'NORTH')) FROM others;
  ANALYZE streams`;

/** A CDS Hooks call as an EHR makes it, with its token and a prefetched Patient, for a live stay on the embedded store. */
export const cards: Row = async ({ repeats, quick }) => {
  const [others, stays, calls] = quick ? [1000, 2, 10] : [100_000, 4, 100];
  const ehr = await startEhr('https://consilium.example');
  const env = {
    ...WITHOUT_ENCODER,
    ...ehr.env,
    CONSILIUM_GATEWAY_PORT: '0',
    CONSILIUM_GATEWAY_ADMIN_KEY: 'a'.repeat(24),
  };
  const platform = await openTestPlatform({ set: ['stay.quiet_seconds=0'] }, env);
  await (await platform.log()).dataSource.query(othersOf(others));
  const stages = await startStages(platform);
  for (let index = 0; index < stays; index++) {
    const ids = { caseId: `stay-${index}`, patientId: `mrn-${index}` };
    const fragments = caseToFragments({ ...sampleStay('septic-shock'), ...ids }).slice(0, -1);
    const accepted = await acceptFragment(platform, Buffer.from(JSON.stringify(fragments.map(({ body }) => body))));
    await platform.deliberations.awaitResult(accepted.stays[0]!.stayId);
    await platform.deliberations.awaitResult(await platform.deliberations.resolve(ids.caseId));
  }
  const gateway = await startGateway(platform, { health: stages.health });

  let made = 0;
  async function timeCall(): Promise<{ wall: number; cpu: number }> {
    const identifier = [`mrn-${++made % stays}`, 'insured-1', 'account-1'].map((value) => ({
      system: 'urn:x:y',
      value,
    }));
    // Each call has another reader, so each is written to the access log.
    const context = { patientId: 'p', userId: `Practitioner/${made}` };
    const body = { hook: 'patient-view', context, prefetch: { patient: { resourceType: 'Patient', identifier } } };
    const key = await ehr.tokenFor(SERVICE);
    const [cpuBefore, startedAt] = [process.cpuUsage(), performance.now()];
    const { text } = await call(gateway.url, SERVICE, { key, body });
    const { user, system } = process.cpuUsage(cpuBefore);
    if (!text.includes('Risk of death')) throw new Error(`no card with a result: ${text}`);
    return { wall: performance.now() - startedAt, cpu: (user + system) / 1000 };
  }
  const first = await timeCall();
  const runs = await repeated(repeats, () => repeated(calls, timeCall));
  await gateway.stop();
  await stages.stop();
  await platform.close();
  ehr.stop();

  const at = (clock: 'wall' | 'cpu', share: number): number[] =>
    runs.map((run) =>
      quantile(
        run.map((it) => it[clock]),
        share,
      ),
    );
  const among = `among ${others.toLocaleString('en')} deliberations`;
  return [
    { what: `CDS Hooks card ${among}, median`, values: at('wall', 0.5), unit: 'ms' },
    { what: 'the same, 95th percentile', values: at('wall', 0.95), unit: 'ms', target: 'under 200' },
    { what: 'CPU time of client, gateway and database, median', values: at('cpu', 0.5), unit: 'ms' },
    { what: 'the same, 95th percentile', values: at('cpu', 0.95), unit: 'ms' },
    { what: "CPU time of the first call, which fetches the EHR's keys", values: [first.cpu], unit: 'ms' },
  ];
};
