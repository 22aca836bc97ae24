import { readdirSync, readFileSync } from 'node:fs';
import { attachFault, FAULT_POINTS } from '#engine';
import { WorkflowRegistry } from '#platform';
import { serviceLayouts, topicsOf } from '#platform/bus/layout';
import { workflows } from '#product';
import { startStages } from '#stages';
import { prepareDataFolder, scratchFolder } from '#test/data-folder';
import { openTestPlatform } from '#test/platform';
import { withPoll } from '#test/poll-platform';
import { projectRoot } from '#test/project-root';

const poll = withPoll.workflows.get('poll');
const [first, second] = poll.versions;
const dataDir = scratchFolder();
beforeAll(() => prepareDataFolder(dataDir));

async function running(product, set, action) {
  const platform = await openTestPlatform({ set }, { CONSILIUM_DATA_DIR: dataDir }, 'command', product);
  const stages = await startStages(platform);
  try {
    return await action(platform);
  } finally {
    await stages.stop();
    await platform.close();
  }
}
const release = (changes) => ({ workflows: new WorkflowRegistry([{ ...poll, ...changes }]) });
const ask = (caseId) => ({ caseId, question: 'Well?', voters: 3 });

it('gives a workflow its services, for its folder and one line in the list, and no topic', () => {
  expect(serviceLayouts(withPoll.workflows).map(({ name }) => name)).toEqual(
    expect.arrayContaining(['voting', 'counting']),
  );
  // The one that it has is the topic of its current results, which it asks for.
  const more = topicsOf(withPoll.workflows).filter(({ name }) => name !== poll.current.topic);
  expect(more).toEqual(topicsOf(workflows));
  expect(topicsOf(workflows).length).toBeLessThanOrEqual(20);
});

it('keeps two versions of the rules in one log', async () => {
  const old = release({ versions: [first], pin: async ({ weight }) => ({ settings: { weight } }) });
  const before = await running(old, [], ({ deliberations }) => deliberations.deliberate('poll', ask('old')));
  expect(before.total).toBe(6);

  await running(withPoll, ['poll.cap=2'], async ({ deliberations, audit }) => {
    expect((await deliberations.deliberate('poll', ask('new'))).total).toBe(5);
    expect(await deliberations.result(before.deliberationId)).toEqual(before);
    const forked = async (request) =>
      deliberations.awaitResult((await audit.fork(before.deliberationId, request, 'test')).id);
    expect((await forked({ set: ['cap=1'] })).total).toBe(6);
    expect((await forked({ set: ['cap=1'], current: true })).total).toBe(3);
    expect(await audit.verify()).toMatchObject({ ok: true, derived: 4 });
  });

  const changedInPlace = release({ versions: [{ ...second, version: 1 }, second] });
  const { problems } = await running(changedInPlace, [], ({ audit }) => audit.verify());
  expect(problems).toMatchObject([{ difference: expect.stringContaining('recorded as 6, but derives as 3') }]);
});

it('passes each fault point of a run and an erasure, in order', async () => {
  const passed: string[] = [];
  const detachers = FAULT_POINTS.map((point) => attachFault(point, () => void passed.push(point)));
  try {
    await running(withPoll, [], async ({ deliberations, audit }) => {
      await deliberations.deliberate('poll', ask('passing'));
      await deliberations.submit('poll', ask('passing'));
      await audit.erase({ caseId: 'passing' }, 'test');
    });
  } finally {
    detachers.forEach((detach) => detach());
  }
  const isAlwaysPassed = (point) => point !== 'append.repeated';
  expect(passed.filter((point) => !isAlwaysPassed(point))).toHaveLength(1);
  for (const name of ['append', 'publish', 'erasure']) {
    const ofName = (point) => point.startsWith(name);
    const firstPassed = [...new Set(passed.filter(ofName))];
    expect(firstPassed.filter(isAlwaysPassed)).toEqual(FAULT_POINTS.filter(ofName).filter(isAlwaysPassed));
  }
});

it("names no workflow in the platform's code", () => {
  const folder = `${projectRoot}/libs/platform/src`;
  const named = new RegExp(`['"\`](${withPoll.workflows.names.join('|')})['"\`.]`);
  const paths = readdirSync(folder, { recursive: true, encoding: 'utf8' }).filter((path) =>
    /(?<!spec)[.]ts$/.test(path),
  );
  expect(paths.length).toBeGreaterThan(20);
  expect(paths.filter((path) => named.test(readFileSync(`${folder}/${path}`, 'utf8')))).toEqual([]);
});
