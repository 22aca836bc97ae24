import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { DiagnosticSeverity, Parser } from '@asyncapi/parser';
import { readMessage } from '#ehr';
import { SCHEMAS_FOLDER, schemaDocuments } from './documents';
import { caseSchema } from './input-schemas';

const read = (path: string) => readFileSync(join(SCHEMAS_FOLDER, path), 'utf8');

async function parse(text: string) {
  const { document, diagnostics } = await new Parser().parse(text, { source: join(SCHEMAS_FOLDER, 'asyncapi.json') });
  const serious = diagnostics.filter(({ severity }) => severity <= DiagnosticSeverity.Warning);
  return { document, complaints: serious.map(({ message, path }) => `${path.join('/')}: ${message}`) };
}

describe('schemas/', () => {
  it('is what `npm run schemas` would write', () => {
    const paths = readdirSync(SCHEMAS_FOLDER, { recursive: true, encoding: 'utf8' }).filter((path) => path.endsWith('.json'));
    const stored = Object.fromEntries(paths.map((path) => [path.replaceAll('\\', '/'), JSON.parse(read(path))]));
    expect(stored).toEqual(JSON.parse(JSON.stringify(schemaDocuments())));
  });

  it('has an AsyncAPI document that the official parser accepts, with the schemas that it refers to', async () => {
    const { document, complaints } = await parse(read('asyncapi.json'));
    expect(complaints).toEqual([]);
    const result = document!.channels().get('prediction.fused')!;
    expect(result.address()).toBe('consilium.prediction.fused');
    expect(result.messages().all()[0]!.payload()!.required()).toEqual(expect.arrayContaining(['caseId', 'risk']));
  });

  it('describes a case that intake reads in full', async () => {
    const sent = caseSchema.parse({
      caseId: 'a-17',
      patientId: 'p',
      encounterId: 'e',
      profile: { age: 71, sex: 'male', careUnit: 'surgical', admittedAt: '2030-01-01T00:00:00Z' },
      observations: [
        { variable: 'heart_rate', hour: 0.5, value: 112, source: 'monitor' },
        { variable: 'temperature', time: '2030-01-01T01:00:00Z', value: 104, unit: '[degF]' },
      ],
    });
    const [understood] = await readMessage(Buffer.from(JSON.stringify(sent)));
    expect(understood).toMatchObject({
      caseId: 'a-17',
      patientId: 'p',
      encounterId: 'e',
      profile: { age: 71, sex: 'male', careUnit: 'surgical' },
      observations: [sent.observations[0], { variable: 'temperature', hour: 1, value: 40 }],
    });
  });
});
