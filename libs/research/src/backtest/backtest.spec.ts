import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { CHAT } from '#llm/pure';
import type { ForkRequest, Platform } from '#platform';
import { startStages } from '#stages';
import { scratchFolder } from '#test/data-folder';
import { openTestPlatform } from '#test/platform';
import { projectRoot } from '#test/project-root';
import { scriptedPort } from '#test/scripted-model';
import { Backtest } from './backtest';
import { compareRerun } from './comparison';
import type { Served } from './pair';
import { readChangedPrompts } from './prompts';

// The scripted port stands in for the endpoint, so nothing is ever sent to this address.
const MODEL = { CONSILIUM_LLM_URL: 'http://127.0.0.1:9/v1', CONSILIUM_LLM_MODEL: 'first' };
const FLAGS = { set: ['knowledge.encoder=none', 'knowledge.reportEncoder=none', 'mortality.passages=0'] };
const RELEASED = join(projectRoot, 'assets/released/c8b9eb2e0d8c0518');

const stayOf = (caseId: string, potassium: number) => ({
  caseId,
  profile: { age: 70 },
  observations: [1, 47].flatMap((hour) =>
    Object.entries({ heart_rate: 80, mean_bp: 80, potassium, sodium: 140, temperature: 37 }).map(
      ([variable, value]) => ({ variable, hour, value }),
    ),
  ),
  warnings: [],
});

let platform: Platform;
let isLeaderDown = false;
const served: Served[] = [];
const chat = scriptedPort({
  answer({ request, valid }) {
    if (isLeaderDown && request.role === 'leader') throw new Error('the endpoint is down');
    return { ...(valid as object), vote: 'low', verdict: 'low' };
  },
});

beforeAll(async () => {
  platform = await openTestPlatform(FLAGS, MODEL);
  platform.ports.standIns.set(CHAT, chat);
  const stages = await startStages(platform);
  for (const [caseId, potassium] of Object.entries({ well: 4, ill: 8.5 })) {
    const { deliberationId } = await platform.deliberations.deliberate('mortality', stayOf(caseId, potassium));
    const died = caseId === 'ill';
    served.push({
      deliberationId: deliberationId!,
      caseId,
      patient: caseId,
      died,
      standsForStay: true,
      isScorable: true,
    });
  }
  await stages.stop();
});
afterAll(() => platform.close());

async function backtest(change: ForkRequest, results = served) {
  const test = new Backtest(platform, results, { ...change, trusted: true });
  const callsBefore = chat.calls.length;
  const plan = await test.plan(() => undefined);
  expect(chat.calls).toHaveLength(callsBefore);
  const rerun = await test.run(plan, () => undefined);
  return { plan, rerun, asked: chat.calls.slice(callsBefore), ...compareRerun(rerun, { resamples: 5, seed: 1 }) };
}

it('makes the calls that it announced, none when repeated, and leaves what is served as it was', async () => {
  const standing = () =>
    Promise.all(
      served.map(async ({ caseId }) => platform.deliberations.result(await platform.deliberations.resolve(caseId))),
    );
  const before = await standing();
  const first = await backtest({ set: ['model=second'] });
  expect(first.plan).toEqual({ results: 2, untouched: 0, done: 0, calls: { expected: 8, withEveryRound: 32 } });
  expect(first.asked.map(({ request }) => request.model)).toEqual(Array(8).fill('second'));

  const again = await backtest({ set: ['model=second'] });
  expect([again.plan.done, again.plan.calls.expected, again.asked]).toEqual([2, 0, []]);
  expect(again.tokens).toEqual(first.tokens);
  expect(await standing()).toEqual(before);
  expect(await (await platform.log()).outbox.takeOverdue(0)).toEqual([]);
  expect(await platform.audit.verify()).toMatchObject({ ok: true });
});

it("asks only the leader again under the leader's new prompt, and counts the reused answers as a cost of serving", async () => {
  const folder = scratchFolder();
  writeFileSync(join(folder, 'chart-leader.txt'), 'Sum up in one line.');
  const { plan, asked, calls } = await backtest({ prompts: readChangedPrompts(folder) });
  expect(plan.calls.expected).toBe(2);
  expect(asked.map(({ request }) => request.messages.at(-1)!.content)).toEqual(Array(2).fill('Sum up in one line.'));
  expect(calls).toEqual({ before: 8, after: 8, reused: 6 });

  writeFileSync(join(folder, 'chart-laeder.txt'), '');
  expect(() => readChangedPrompts(folder)).toThrow("'chart-laeder', which is no prompt's name");
});

it('goes on from the step at which it was cut short', async () => {
  isLeaderDown = true;
  const cut = await backtest({ set: ['model=third'] }).finally(() => (isLeaderDown = false));
  expect(cut.rerun.failures.sort()).toEqual(
    ['ill', 'well'].map((id) => expect.stringMatching(`case ${id}: .*is down`)),
  );
  expect(cut.counts).toMatchObject({ results: 0, failed: 2 });

  const { plan, asked, counts } = await backtest({ set: ['model=third'] });
  expect([plan.calls.expected, ...asked.map(({ request }) => request.role)]).toEqual([2, 'leader', 'leader']);
  expect(counts).toMatchObject({ results: 2, failed: 0 });
});

it("compares another bundle's risks with those that were served, and reports the tokens that a setting saves", async () => {
  const { plan, rerun, accuracy, tokens } = await backtest({ set: [`bundle=${RELEASED}`, 'convene=never'] });
  const ill = rerun.pairs.find(({ died }) => died)!;
  expect(await platform.deliberations.result(ill.after.deliberationId)).toMatchObject({
    bundle: 'c8b9eb2e0d8c0518',
    risk: ill.after.risk,
  });
  // That bundle has no danger term.
  expect(ill.after.risk).toBeLessThan(ill.before.risk / 2);
  expect(accuracy!.difference.brier.value).toBeGreaterThan(0);
  expect([plan.calls.expected, tokens.before > 1000, tokens.after]).toEqual([0, true, 0]);
});

it('counts the alarms that other limits would not have raised', async () => {
  const { alarms } = await backtest({ set: ['critical.potassium.above=9', 'convene=never'] });
  expect(alarms[0]).toEqual({
    name: 'urgency now',
    before: 1,
    after: 0,
    raised: 0,
    dropped: 1,
    deathsAlarmed: { before: 1, after: 0 },
  });
});

it('opens no fork for a change that touches nothing, and says so', async () => {
  const { plan, warnings } = await backtest({ set: ['seats=3'] });
  expect([plan.untouched, warnings[0]]).toEqual([2, expect.stringContaining('alters nothing')]);
});

it("loses an erased patient's forks, and goes on with the others", async () => {
  const { rerun } = await backtest({ set: ['model=second'] });
  await platform.audit.erase({ caseId: 'ill' }, 'test');
  const fork = rerun.pairs.find(({ died }) => died)!.after.deliberationId;
  expect(await platform.deliberations.result(fork)).toMatchObject({ status: 'erased' });
  expect((await backtest({ set: ['model=second'] })).rerun).toMatchObject({ gone: 1, pairs: [{ caseId: 'well' }] });
});
