import { registration } from '#mortality/host/registration';
import { answering, deliberate, expertsSaying, stayWith, type Scenario } from '#test/mortality';
import { scriptedPort } from '#test/scripted-model';
import { reportText } from './report-text';

async function viewOf(scenario: Scenario): Promise<any> {
  const { id, status, failure, state, usage } = await deliberate(scenario);
  return { id, status, failure, state, usage };
}
const reportOf = async (scenario: Scenario, width = 100) =>
  reportText(registration.report(await viewOf(scenario)), { color: false, width });

it('tells a clinician the risk, its drivers, who sat and dissented, and what was not covered', async () => {
  const stay = stayWith({ creatinine: [6, 6], bun: [90], gcs_total: [4], platelets: [10], hematocrit: [25] });
  const report = await reportOf(
    { stay, experts: expertsSaying([0.12, 0.25, 0.12], { creatinine: 0.8, heart_rate: -0.2 }) },
    60,
  );
  const text = report.replace(/\s+/g, ' ');
  for (const part of [
    'completed Critical now: Platelets 10 ×10⁹/L at hour 48, below 37.',
    'Risk of death in hospital: 16% (medium)',
    'From hours 44 to 48 of the ICU stay',
    '18% of held-out patients died',
    'the panel did not influence it',
    '+0.80 ████████ Creatinine: its whole course (6 mg/dL at hour 44, 6 at hour 48)',
    '-0.20 ░░ Heart rate: its whole course (80/min',
    'Panel (rules)',
    'Severe, and owned by no seated department: Glasgow Coma Scale 4 at hour 48',
    'Not measured: lactate',
    'Source of the critical limits: the mean of US laboratories',
    'not a medical device',
  ]) {
    expect(text).toContain(part);
  }
  expect(text).toMatch(/Renal: high \(\w+\), dissents High creatinine/);
  expect(Math.max(...report.split('\n').map((line) => line.length))).toBeLessThanOrEqual(60);
});

it('gives the cause and no risk where a step failed', async () => {
  const scenario = { ports: { search: answering(() => Promise.reject(new Error('the index is gone'))) } };
  expect(await reportOf(scenario)).toMatch(/Failed at retrieval\/seat\d.*the index is gone[^]*No risk yet/);
  expect(registration.result(await viewOf(scenario))).not.toHaveProperty('risk');
});

it('lets no case or model steer the terminal', async () => {
  const chat = scriptedPort({
    answer: ({ valid }) => ({ ...(valid as object), reason: 'a\x1b[Jb', report: 'c\x1b]0;d' }),
  });
  const report = await reportOf({ stay: { ...stayWith(), caseId: 'x\x1b[31m', warnings: ['\x07'] }, chat });
  expect(report).toContain('a\ufffd[Jb');
  expect(['\x1b', '\x07'].filter((character) => report.includes(character))).toEqual([]);
});
