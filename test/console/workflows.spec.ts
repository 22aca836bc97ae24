import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { WITHOUT_ENCODER, workspace } from '#test/cli';
import { charted, clinicalStay, steady } from '#test/clinical-stays';
import { call, serve, until } from '#test/gateway';
import { projectRoot } from '#test/project-root';
import { inFolder } from '#test/read-input';
import { startScriptedModel } from '#test/scripted-model';
import { accessibilityFaults, launchChromium, openTab } from './browser';

const MARKUP = '<img id="injected" src="icon.svg"><b>bold</b>';
const sample = JSON.parse(readFileSync(join(projectRoot, 'assets/samples/synthetic-septic-shock.json'), 'utf8'));
let model, server, browser, page, faults, id;

/** The first doctor to be asked votes low, and comes round. Every free text holds markup. */
function script() {
  let doubter;
  return ({ valid, schema, text }) => {
    const texts = ['reason', 'report', 'doubt', 'check', 'reasoning', 'question'].filter((field) => field in valid);
    const answer = { ...valid, ...Object.fromEntries(texts.map((field) => [field, `Because of ${MARKUP}`])) };
    if ('verdict' in valid) return { ...answer, verdict: 'high', ...('action' in valid && { action: 'yes' }) };
    const labels = schema?.properties.citations?.items.enum;
    if ('alternative' in valid) return { ...answer, answer: 'agree', confidence: 3 };
    if ('vote' in valid && !('citations' in valid)) return { ...answer, vote: 'high', confidence: 3 };
    if (!labels || !('vote' in valid)) return schema && answer;
    const seat = /You are the (\w+)/.exec(text)![1];
    doubter ??= seat;
    const citations = [labels[0], labels.at(-1), 'F999'];
    return { ...answer, citations, confidence: 3, vote: seat === doubter ? 'low' : 'high' };
  };
}

// Inside a block, so that everything stops before its scratch folder is removed.
describe('the views of a deliberation', () => {
  beforeAll(async () => {
    model = await startScriptedModel({ answer: script() });
    const cli = await workspace({ ...WITHOUT_ENCODER, ...model.env, CONSILIUM_DIAGNOSIS_VARIANT: 'lean' });
    [server, browser] = await Promise.all([serve(cli), launchChromium()]);
    ({ page, faults } = await openTab(browser, server.url));
  });
  afterEach(async () => {
    expect(await page.locator('#injected, b').count()).toBe(0);
    expect(faults.splice(0)).toEqual([]);
  });
  afterAll(() => Promise.all([browser?.close(), server?.stop(), model?.stop()]));

  const card = (name) => page.getByRole('region', { name, exact: true });
  const sees = (text, within = page) => within.getByText(text).first().waitFor();
  const tab = (name) => page.getByRole('navigation', { name: 'Views' }).getByRole('link', { name }).click();

  async function open(workflow, body) {
    const { json } = await call(server.url, `/v1/cases?workflow=${workflow}`, { body });
    await page.goto(`/#/deliberations/${json.deliberationId}`);
    return json.deliberationId;
  }

  describe('an ICU stay', () => {
    it('is dropped as a file, and appears in the list as text', async () => {
      await page.goto('/');
      await sees('No deliberations yet');
      await page.getByRole('link', { name: 'Submit cases' }).click();
      const dataTransfer = await page.evaluateHandle(
        (text) => {
          const transfer = new DataTransfer();
          transfer.items.add(new File(['not a case'], 'notes.txt'));
          transfer.items.add(new File([text], 'stay.json'));
          return transfer;
        },
        JSON.stringify({ ...sample, caseId: MARKUP }),
      );
      await page.dispatchEvent('.drop', 'drop', { dataTransfer });
      await sees('Not accepted', card('notes.txt'));
      await sees('1 case stored', card('stay.json'));
      const link = await card('stay.json').getByRole('link').getAttribute('href');

      await page.getByRole('link', { name: 'Deliberations' }).click();
      await sees('completed', page.getByRole('row', { name: MARKUP }));
      expect(await accessibilityFaults(page)).toEqual([]);
      await page.getByRole('link', { name: MARKUP }).press('Enter');
      await page.getByRole('heading', { level: 1, name: MARKUP }).waitFor();
      id = /[0-9a-f-]{36}/.exec(page.url())[0];
      expect(link).toBe(`#/deliberations/${id}`);
    });

    it('shows the risk, who changed their mind, and what was cited', async () => {
      const { risk, tokens } = (await call(server.url, `/v1/deliberations/${id}`)).json;
      expect(parseFloat(await page.locator('.figure').textContent())).toBeCloseTo(risk * 100, 0);
      await sees('changed from low', card('The panel'));
      await sees(`Because of ${MARKUP}`, card("The panel's report"));
      await card('The panel').getByRole('button', { name: /^Low/ }).click();
      await sees('“F999”, which does not exist');
      await sees(`To check: Because of ${MARKUP}`, card('The panel'));
      await sees(`${tokens.prompt.toLocaleString('en')} prompt`, card('Tokens per step'));
      expect(await card('Residual disagreement').getByRole('listitem').allTextContents()).toEqual([
        expect.stringContaining('(1 of 3)'),
        'Round 1none',
      ]);
      expect(await card('Vitals and labs').locator('.cited').count()).toBeGreaterThan(0);

      const citation = card("The panel's report").locator('button.chip').first();
      await citation.press('Enter');
      await sees('Source:', page.getByRole('dialog', { name: await citation.textContent() }));
      await page.keyboard.press('Escape');
      await until(() => citation.evaluate((element) => element === document.activeElement));
    });

    it.each(['light', 'dark'])('is accessible in the %s theme', async (theme) => {
      await page.getByLabel('Theme').selectOption(theme);
      const red = await page.evaluate(() => parseInt(getComputedStyle(document.body).backgroundColor.slice(4)));
      expect(red < 128).toBe(theme === 'dark');
      expect(await accessibilityFaults(page)).toEqual([]);
    });

    it('is replayed by keyboard, with the exact prompts, and no model call', async () => {
      const calls = model.calls.length;
      const slider = page.getByRole('slider', { name: 'Event', exact: true });
      await slider.press('Home');
      await sees('The expert models have not run yet');
      await slider.press('ArrowRight');
      await slider.press('ArrowRight');
      await sees('Provisional');
      await page.reload();
      await sees('Replaying event 3 of');
      await tab('Overview');
      expect(page.url()).toContain('until=3');
      await page.goto(`/#/deliberations/${id}/overview?until=2`);
      await sees('Replaying event 2 of');
      await slider.press('End');
      await sees('changed from low');

      await tab('Events');
      await page.getByText('chat · ').first().click();
      const prompt = await page.locator('details[open] pre').nth(1).textContent();
      expect(model.calls.map(({ messages }) => messages[1].content)).toContain(prompt);
      expect(model.calls).toHaveLength(calls);
    });

    it('is forked, and compared side by side', async () => {
      await tab('What if');
      await page.getByLabel('Changes, one to a line').fill('no_such_key=1');
      await page.getByRole('button', { name: 'Fork', exact: true }).click();
      await sees("The change: unknown setting 'no_such_key'", page.getByRole('alert'));
      await page.getByLabel('Changes, one to a line').fill('lactate=1\nage=30');
      await page.getByRole('button', { name: 'Fork', exact: true }).click();
      const cells = card('What came of it')
        .getByRole('row', { name: /^Risk \(changed\)/ })
        .getByRole('cell');
      // The comparison is shown while the fork still runs.
      await cells.nth(1).getByText('%').waitFor();
      const [original, fork] = (await cells.allTextContents()).map(parseFloat);
      expect(fork).toBeLessThan(original);
      await sees('lactate 1 at hour', card('What was changed'));
      await sees(/lactate 1; age 74 → 30 · \d/, card('Forks'));
      const marked = await card('What came of it')
        .locator('tr.changed')
        .evaluateAll((rows) => rows.map((row) => [...row.querySelectorAll('td')].map((cell) => cell.textContent)));
      expect(marked.filter(([before, after]) => before === after)).toEqual([]);
    });

    it('is reviewed, verified and exported', async () => {
      await tab('Overview');
      await page.getByLabel('Override', { exact: true }).check();
      await page.getByLabel('Note').fill(MARKUP);
      await tab('Report');
      await page.getByLabel('Note').waitFor({ state: 'detached' });
      await tab('Overview');
      expect(await page.getByLabel('Note').inputValue()).toBe(MARKUP);
      await page.getByLabel('Your name').fill('reviewer-1');
      await page.keyboard.press('Enter');
      await sees('Overridden by reviewer-1');
      await tab('Record');
      await sees('Verified.', card('Proof'));

      const save = async (name) => {
        const [download] = await Promise.all([
          page.waitForEvent('download'),
          page.getByRole('button', { name }).click(),
        ]);
        return readFileSync(await download.path(), 'utf8');
      };
      expect((await call(server.url, '/v1/verify', { body: await save('Signed export') })).json).toMatchObject({
        ok: true,
        derived: 1,
      });
      const report = await openTab(browser, server.url);
      await report.page.setContent(await save('Printable report'));
      expect(await report.page.locator('h1').textContent()).toBe(`Case ${MARKUP}`);
      expect([await report.page.locator('#injected, b, script').count(), report.faults]).toEqual([0, []]);
      expect(await report.page.locator('figure svg').count()).toBeGreaterThan(5);
      await report.page.close();
    });

    it('is erased, and leaves the open page too', async () => {
      await page.getByRole('button', { name: 'Erase this case' }).click();
      await sees('2 deliberations');
      await page.getByLabel('I understand').check();
      await page.getByRole('button', { name: 'Erase for good' }).click();
      await sees('Erased deliberation');
      await sees('Verified.');
      await page.getByText('case.submitted').click();
      await sees('The content was erased');
      expect(await page.locator('body').textContent()).not.toContain('injected');
    });
  });

  it('leads with a critical value, and hands over the course of a later window', async () => {
    const late = { mean_bp: [...steady(48, 49, 60), ...steady(60, 49, 60).map((point) => [...point, 'cuff'])] };
    const { warnings, ...stay } = charted(clinicalStay('lethal-k'), late as any);
    await open('mortality', { ...stay, atHour: 'latest' });
    await sees('Critical now: Potassium 9 mmol/L at hour 47');
    await sees('The number comes from the experts');
    await page.locator('.stale').waitFor({ state: 'detached' });
    await sees('48 by line (cuff 60) at hour 60', card('Handover'));
    await sees('An ECG', card('Handover'));
    await sees('Later windows', card('Risk of death in hospital'));
    expect(await card('Vitals and labs').locator('.point.cuff').count()).toBe(12);
    expect(await accessibilityFaults(page)).toEqual([]);
  });

  it('shows neither a risk nor a vote where the data are insufficient', async () => {
    await open('mortality', { caseId: 'few', observations: [{ variable: 'heart_rate', hour: 1, value: 80 }] });
    await sees('No risk is given', card('Risk of death in hospital'));
    await sees(`Because of ${MARKUP}`, card("The panel's report"));
    expect(await page.locator('.columns').first().innerText()).not.toMatch(/\d%|\b(low|medium|high)\b/i);
  });

  it('reads what is dropped together as the command line does, and remembers what became of it', async () => {
    const table = (rate) => `hour,heart_rate\n1,${rate}\n`;
    const piece = (name, rate) => `case_id,hour,${name}\nvisit-9,1,${rate}\n`;
    const files = {
      'ward/bed-4.csv': table(80),
      'ward/bed-7.csv': table(150),
      'ward/README.md': 'About',
      'ward/night/pulse.csv': piece('heart_rate', 90),
      'ward/night/breaths.csv': piece('respiratory_rate', 20),
      'ward/empty.csv': '',
    };
    await page.goto('/');
    await page.getByRole('link', { name: 'Submit cases' }).click();
    await page.evaluate('sessionStorage.clear()');
    await page.reload();
    await inFolder(files, async (folder) => {
      const session = await page.context().newCDPSession(page);
      const { x, y } = await page.locator('.drop').boundingBox();
      const data = { items: [], files: [join(folder, 'ward')], dragOperationsMask: 1 };
      for (const type of ['dragEnter', 'dragOver', 'drop'] as const) {
        await session.send('Input.dispatchDragEvent', { type, x: x + 9, y: y + 9, data });
      }
      await sees('3 cases stored', card('ward'));
    });

    await page.getByRole('link', { name: 'Deliberations' }).click();
    await page.reload();
    await page.getByRole('link', { name: 'Submit cases' }).click();
    await sees('In all: 3 cases accepted, 3 with warnings, 1 refused.');
    expect(await card('ward').getByRole('link').allTextContents()).toEqual(['bed-4', 'bed-7', 'visit-9']);
    await sees('ward/empty.csv: It is empty', card('ward'));
    await sees('only 2 values of 2 variables', card('ward'));
    await sees('Skipped ward/README.md');
    expect(await accessibilityFaults(page)).toEqual([]);
  });

  it('lets a person answer a diagnosis, beside the moving differential', async () => {
    await page.getByRole('link', { name: 'Submit cases' }).click();
    await page.getByLabel('An id for the dialogue').fill('dialogue');
    await page.keyboard.press('Enter');
    await page.getByLabel("The patient's answer").fill(`It hurts ${MARKUP}`);
    await page.getByRole('button', { name: 'Send answer' }).click();
    await sees(`It hurts ${MARKUP}`, page.locator('.reply'));
    await card('How the differential moved').getByRole('button', { name: 'Turn 1' }).waitFor();
    expect(await accessibilityFaults(page)).toEqual([]);
    expect(await card('Dialogue').innerText()).not.toMatch(/agent/i);

    await sees('2 · ', card('Dialogue'));
    await page.getByRole('button', { name: 'End the dialogue' }).click();
    await page.getByRole('dialog').getByRole('button', { name: 'End the dialogue' }).click();
    await card('Diagnosis').waitFor();
  });

  it('shows a board question with its answer and passages', async () => {
    const question = await open('board', {
      id: 'q1',
      question: `Which scale grades coma? ${MARKUP}`,
      options: { A: 'Glasgow', B: 'Child-Pugh' },
    });
    await page.locator('.option.chosen').getByText('Answer', { exact: true }).waitFor();
    expect(await page.locator('.option.chosen strong').textContent()).toBe(
      (await call(server.url, `/v1/deliberations/${question}`)).json.answer,
    );
    await card('Searches')
      .locator('summary')
      .filter({ hasText: /[1-9]\d* passage/ })
      .first()
      .click();
    expect(await accessibilityFaults(page)).toEqual([]);
    await card('Searches').getByRole('button').first().click();
    await sees('Source:', page.getByRole('dialog'));
  });
});
