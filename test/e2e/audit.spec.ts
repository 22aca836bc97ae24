import { cpSync, existsSync, readdirSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { WITHOUT_ENCODER, workspace } from '#test/cli';
import { startScriptedModel } from '#test/scripted-model';
import { syntheticCases } from '#test/stack-cases';

const CASE_ID = 'stay-Zq81';
const PATIENT_ID = 'patient-Xv42';
const ARCHIVES = '.consilium/archives';
const NO_MODEL = { env: { CONSILIUM_LLM_URL: '', CONSILIUM_LLM_MODEL: '' } };

describe('an auditor at the command line', () => {
  let model, cli, result, callsMade;
  const jsonl = async (args, options?) => (await cli.run([...args, '--format', 'jsonl'], options)).lines;
  const filesHolding = (text) =>
    readdirSync(cli.dataDir, { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile() && readFileSync(join(entry.parentPath, entry.name)).includes(text))
      .map(({ name }) => name);

  beforeAll(async () => {
    model = await startScriptedModel();
    cli = await workspace({ ...WITHOUT_ENCODER, ...model.env });
    const [stay] = await syntheticCases(1);
    [result] = await jsonl(['run', cli.write('case.json', { ...stay, caseId: CASE_ID, patientId: PATIENT_ID })]);
    callsMade = model.received;
  });
  afterAll(() => model.stop());

  it('replays the exact prompts, and any earlier moment', async () => {
    const events = await jsonl(['replay', CASE_ID]);
    expect(Object.keys(events[0])).toEqual(['sequence', 'type', 'time', 'data']);
    expect([events[0].type, events.at(-1).type]).toEqual(['case.submitted', 'prediction.fused']);
    const prompts = events.flatMap(({ data }) => (data.request?.kind === 'chat' ? [data.request.messages] : []));
    expect(prompts).toEqual(expect.arrayContaining(model.calls.map(({ messages }) => messages)));
    expect(JSON.stringify(prompts)).not.toMatch(/Zq81|Xv42/);
    expect((await cli.run(['replay', result.deliberationId.slice(0, 8), '--until', '3'])).stdout).toContain(
      'After event 3: running',
    );
    expect(await jsonl(['show', CASE_ID, '--as-of', events[0].time])).toMatchObject([{ status: 'running' }]);
  });

  it('verifies, and forks unchanged, with no model set and no call', async () => {
    expect(await jsonl(['verify', CASE_ID, '--deep'], NO_MODEL)).toMatchObject([
      { ok: true, derived: 1, notCheckpointed: 0, rerun: 1 },
    ]);
    const [fork] = await jsonl(['fork', CASE_ID], NO_MODEL);
    expect(fork).toMatchObject({
      risk: result.risk,
      report: result.report,
      forkOf: result.deliberationId,
      tokens: { prompt: 0 },
    });
    expect(model.received).toBe(callsMade);
  });

  it("forks with another observation or model, and neither becomes the case's result", async () => {
    const [older] = await jsonl(['fork', CASE_ID, '--set', 'age=90']);
    expect(older.risk).toBeGreaterThan(result.risk);
    expect((await cli.run(['diff', CASE_ID, older.deliberationId])).stdout).toMatch(/profile\.age .* 90/);
    const [other] = await jsonl(['fork', CASE_ID, '--set', 'model=other'], { env: { CONSILIUM_LLM_TEMPERATURE: '1' } });
    expect(model.calls.at(-1).body.temperature).toBe(0);
    expect([other.panel, other.experts, model.calls.at(-1).body.model]).toEqual(['other', result.experts, 'other']);
    expect(await jsonl(['show', CASE_ID])).toEqual([result]);
  });

  it('exports a file that verifies where there is no database', async () => {
    await cli.run(['review', CASE_ID, 'override', '--note', 'comfort care', '--reviewer', 'attending']);
    await cli.run(['export', CASE_ID, '--out', 'audit.json']);
    const env = { CONSILIUM_DATA_DIR: join(cli.dir, 'nowhere') };
    const verify = (file) =>
      cli.run(['verify', '--file', file, '--key', join(cli.dataDir, 'keys/public-key.pem')], { env });
    expect([(await verify('audit.json')).status, existsSync(env.CONSILIUM_DATA_DIR)]).toEqual([0, false]);

    const edited = readFileSync(join(cli.dir, 'audit.json'), 'utf8').replace('comfort care', 'full care');
    expect(await verify(cli.write('edited.json', edited))).toMatchObject({
      status: 1,
      stdout: expect.stringMatching(/event \d+: .*deliberation.reviewed/),
    });
    expect((await jsonl(['accesses', CASE_ID]))[0]).toMatchObject({
      action: 'export',
      actor: expect.stringMatching(/^cli:/),
    });
    expect((await cli.run(['accesses', '--actor', 'ann'])).stderr).toMatch(/No entry matches.*sso:NAME/);
  });

  it('restores a copy of the data folder', async () => {
    const env = { CONSILIUM_DATA_DIR: join(cli.dir, 'restored') };
    cpSync(cli.dataDir, env.CONSILIUM_DATA_DIR, { recursive: true });
    expect(await jsonl(['verify', '--all'], { env })).toMatchObject([
      { ok: true, derived: 4, notCheckpointed: 0, notes: [] },
    ]);
  });

  it('verifies a read-only folder without writing to it', async () => {
    const dataDir = join(cli.dir, 'restored');
    // Root may write anywhere, so the question is answered for it.
    const preload = cli.write('read-only.js', `require('fs').accessSync = () => { throw new Error('EROFS'); };`);
    const before = readdirSync(dataDir);
    const { status, stderr } = await cli.run(['verify', '--all'], {
      env: { CONSILIUM_DATA_DIR: dataDir, NODE_OPTIONS: `--require ./${preload}` },
    });
    expect([status, readdirSync(dataDir)]).toEqual([0, before]);
    expect(existsSync(/is read in (\S+),/.exec(stderr)![1])).toBe(false);
  });

  it('archives, and says where the case went', async () => {
    const [{ archived, files }] = await jsonl(['archive', '--before', '2999-01-01', '--out', ARCHIVES]);
    expect(archived).toBe(4);
    expect((await cli.run(['show', CASE_ID])).stdout).toContain(files[0]);
    expect(filesHolding('comfort care')).toEqual([basename(files[0])]);
  });

  it('erases the patient from every file, once no hold and no question stands in the way', async () => {
    expect((await cli.run(['erase', CASE_ID])).status).toBe(2);
    await cli.run(['hold', CASE_ID]);
    expect(await cli.run(['erase', CASE_ID, '--yes'])).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('legal hold'),
    });
    await cli.run(['hold', CASE_ID, '--release']);
    expect(filesHolding(PATIENT_ID)).not.toEqual([]);

    expect((await cli.run(['erase', '--patient', PATIENT_ID, '--yes', '--archive', ARCHIVES])).stdout).toMatch(
      /Erased 4 deliberations[^]*backups/,
    );
    expect([CASE_ID, PATIENT_ID, 'comfort care'].flatMap(filesHolding)).toEqual([]);
    expect(await jsonl(['verify', '--all', '--archive', ARCHIVES])).toMatchObject([
      { ok: true, derived: 0, erased: 4, archiveFiles: 1 },
    ]);
  });
});
