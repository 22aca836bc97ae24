// Reads a generated export from a stream, and prints the CPU time and peak memory that reading took.
// Usage: node dist/test/bench/input/run.js MEGABYTES grouped|interleaved [csv|fhir]
import { readCases } from '#ehr';

const [megabytes = '100', order = 'grouped', format = 'csv'] = process.argv.slice(2);
const ROWS_PER_CASE = 480;
const VARIABLES = [
  ['heart_rate', '8867-4', '/min', 60],
  ['systolic_bp', '8480-6', 'mm[Hg]', 90],
  ['temperature', '8310-5', '[degF]', 96],
  ['glucose', '2345-7', 'mmol/L', 4],
] as const;

function row(stay: number, index: number): string {
  const [name, code, unit, base] = VARIABLES[index % VARIABLES.length] ?? VARIABLES[0];
  const value = base + ((stay + index * 7) % 60) / 10;
  if (format === 'csv') return `stay-${1e6 + stay},${index / 10},${name},${value},${unit}\n`;
  const observation = {
    resourceType: 'Observation',
    id: `o-${stay}-${index}`,
    status: 'final',
    code: { coding: [{ system: 'http://loinc.org', code }] },
    subject: { reference: `Patient/p-${stay}` },
    encounter: { reference: `Encounter/e-${stay}` },
    effectiveDateTime: new Date(Date.UTC(2024, 2, 1) + index * 360_000).toISOString(),
    valueQuantity: { value, unit, system: 'http://unitsofmeasure.org', code: unit },
  };
  return `${JSON.stringify(observation)}\n`;
}

const cpuSeconds = (): number => (process.cpuUsage().user + process.cpuUsage().system) / 1e6;
const bytesPerCase = Array.from({ length: ROWS_PER_CASE }, (_, index) => row(1000, index)).join('').length;
const stays = Math.ceil((Number(megabytes) * 1e6) / bytesPerCase);
let bytes = 0;
let generating = 0;

async function* exportFile(): AsyncGenerator<Buffer> {
  if (format === 'csv') yield Buffer.from('case_id,hour,variable,value,unit\n');
  const total = stays * ROWS_PER_CASE;
  for (let at = 0; at < total;) {
    const startedAt = cpuSeconds();
    let text = '';
    for (; at < total && text.length < 1 << 17; at += 1) {
      text +=
        order === 'grouped'
          ? row(Math.floor(at / ROWS_PER_CASE), at % ROWS_PER_CASE)
          : row(at % stays, Math.floor(at / stays));
    }
    const chunk = Buffer.from(text);
    bytes += chunk.length;
    generating += cpuSeconds() - startedAt;
    yield chunk;
  }
}

async function main(): Promise<void> {
  let [cases, values] = [0, 0];
  for await (const outcome of readCases(['-'], { stdin: exportFile() })) {
    if ('rejected' in outcome) throw new Error(outcome.rejected.cause);
    cases += 1;
    values += outcome.case.observations.length;
  }
  if (cases !== stays || values !== stays * ROWS_PER_CASE) throw new Error(`read ${values} values of ${cases} cases`);
  console.log(
    `${format}, ${order}: ${Math.round(bytes / 1e6)} MB, ${cases} cases, ${values} values, ` +
      `${(cpuSeconds() - generating).toFixed(1)} s of CPU, peak memory ${Math.round(process.resourceUsage().maxRSS / 1024)} MiB`,
  );
}

void main();
