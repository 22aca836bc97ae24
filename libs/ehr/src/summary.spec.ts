import { parse } from 'yaml';
import { draftMapping } from './draft-mapping';
import { parseMapping } from './meaning/mapping';
import { type InputOptions, readFiles } from './read';
import { InputSummary } from './summary';

const LABS = `case_id,hour,variable,value,unit
a,1,Krea,100,umol/L
a,2,Krea,110,umol/L
b,1,Krea,90,umol/L
b,1,"Serum sodium: #2",140,mmol/L
a,1,bilirubin,14,
b,1,bilirubin,19,
b,1,glucose,6.1,
`;

async function reportOf(files: Record<string, string>, options?: InputOptions) {
  const summary = new InputSummary();
  const named = Object.entries(files).map(([name, text]) => ({ name, bytes: Buffer.from(text) }));
  for (const outcome of await readFiles(named, options)) summary.add(outcome);
  return summary.report();
}
const mappingOf = (text) => parseMapping(parse(text, { schema: 'failsafe' }));

it('counts what was not read by its code, and points at units that look wrong', async () => {
  const { unread, suspiciousUnits } = await reportOf({ 'labs.csv': LABS });
  expect(unread[0]).toMatchObject({ kind: 'code', code: 'Krea', count: 3, cases: 2, units: ['umol/L'] });
  expect(suspiciousUnits.map(({ variable, likely }) => [variable, likely])).toEqual([
    ['glucose', 'mmol/L'],
    ['bilirubin', 'µmol/L'],
  ]);
});

it('drafts a mapping that changes nothing until a person finishes its lines', async () => {
  const files = { 'labs.csv': LABS, 'vitals.csv': 'Fall;Stunde;HF\na;1;80\n' };
  const first = await reportOf(files);
  const draft = draftMapping(first);
  expect(draft).toMatch(/"Serum sodium: #2":.*perhaps sodium/);
  expect(await reportOf(files, { mapping: mappingOf(draft) })).toEqual(first);

  const meanings = { Fall: 'case_id', Stunde: 'hour', HF: 'heart_rate', Krea: 'creatinine', 'Serum sodium: #2': 'Na' };
  const finished = draft
    .replace(/# "(.*?)":/g, (_line, name) => `"${name}": ${meanings[name]}`)
    .replace(/# (\w+: \{ variable)/g, '$1');
  expect(await reportOf(files, { mapping: mappingOf(finished) })).toMatchObject({
    ...{ cases: 2, rejected: 0 },
    ...{ unread: [], suspiciousUnits: [] },
  });
});

it.each([
  ['RR_sys', 'systolic_bp'],
  ['RRsys', 'systolic_bp'],
  ['RR diastolisch', 'diastolic_bp'],
  ['RR_mean', undefined],
  ['RR interval', undefined],
  ['Urine sodium', undefined],
  ['Glucose CSF', undefined],
  ['HR alarm high', undefined],
  ['Dose mg', undefined],
  ['Plasma lactate level', 'lactate'],
  ['RR value 2', 'respiratory_rate'],
])('guesses from the whole of the name %s: %s', async (name, variable) => {
  const draft = draftMapping(await reportOf({ 'a.csv': `case_id,hour,variable,value\na,1,HR,80\na,1,${name},120\n` }));
  const line = draft.split('\n').find((it) => it.includes(JSON.stringify(name)));
  expect(/perhaps (\w+)/.exec(line)?.[1]).toBe(variable);
});
