// What a page of the console's list costs at 100,000 deliberations: node dist/test/bench/list.js
// The rows are written straight into the list's projection, which is all that a list reads.
import { startGateway } from '#gateway';
import { call } from '#test/gateway';
import { openTestPlatform } from '#test/platform';

const ROWS = 100_000;
const RUNS = 9;
const FILTERS = [
  '',
  'cursor=100',
  'minRisk=0.5',
  'dissent=true&department=renal&minRisk=0.3',
  'status=failed',
  'caseId=case-17',
  'patientId=patient-17',
  'department=nobody',
  'sort=highestRisk',
  'sort=lowestRisk&cursor=0.2_100',
];

const SEED = `
  SELECT setseed(0.5);
  INSERT INTO streams (id, workflow, opened_at, updated_at, sequence, head, sealed, status, due, headline, risk, dissent, departments, rounds, panel, ward)
  SELECT gen_random_uuid(), 'mortality', now(), now(), 25, repeat('0', 64), true,
         CASE WHEN n % 1000 = 0 THEN 'failed' ELSE 'completed' END, '{}', 'low', random() ^ 6, random() < 0.2,
         ARRAY['hemodynamic', 'respiratory', (ARRAY['renal', 'neurologic', 'hepatic'])[1 + n % 3]], 1, 'rules', 'ward-' || n % 20
  FROM generate_series(1, ${ROWS}) n;
  INSERT INTO subjects (stream_id, identity, case_id, case_digest, patient_id, identifiers)
  SELECT id, id::text, 'case-' || position, md5(position::text), 'patient-' || position,
         jsonb_build_array(jsonb_build_object('value', 'patient-' || position, 'authority', '')) FROM streams;
  UPDATE streams SET workflow = 'stay', aliases = ARRAY['visit:' || position] WHERE position % 101 = 0;
  ANALYZE`;

const median = (values: number[]): number => Math.round(values.sort((a, b) => a - b)[values.length >> 1]!);

async function main(): Promise<void> {
  const platform = await openTestPlatform({ set: ['gateway.port=0'] });
  await (await platform.log()).dataSource.query(SEED);
  const gateway = await startGateway(platform, { health: () => ({ live: true, ready: true, problems: [] }) });
  const get = async (path: string): Promise<any> => (await call(gateway.url, `/v1/${path}`)).json;
  const inWard = { current: true, wards: ['ward-3'] };
  const reads: (readonly [string, () => Promise<number>])[] = [
    ...FILTERS.map((filter) => [filter, async () => (await get(`deliberations?${filter}`)).rows.length] as const),
    ['the count', async () => (await get('counts/deliberations?current=true')).total],
    ['one ward of 20', async () => (await platform.deliberations.list({ ...inWard, sort: 'highestRisk' })).rows.length],
    ['its count', () => platform.deliberations.count(inWard)],
  ];
  const table = [];
  for (const [filter, read] of reads) {
    const [cpu, wall] = [[] as number[], [] as number[]];
    let rows = 0;
    for (let run = 0; run < RUNS; run++) {
      const [cpuBefore, wallBefore] = [process.cpuUsage(), performance.now()];
      rows = await read();
      const { user, system } = process.cpuUsage(cpuBefore);
      cpu.push((user + system) / 1000);
      wall.push(performance.now() - wallBefore);
    }
    table.push({ filter, rows, 'CPU ms': median(cpu), 'wall ms': median(wall) });
  }
  console.table(table);
  await gateway.stop();
  await platform.close();
}

void main();
