import { generateKeyPairSync } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { canonicalJson } from '#engine';
import { publicKeyText, signText } from '#event-log';
import { ApiKeys, startGateway } from '#gateway';
import { until } from '#test/gateway';
import { openPollPlatform } from '#test/poll-platform';
import { votePort } from '#test/poll-workflow';
import { accessibilityFaults, launchChromium, openTab } from './browser';

// The poll workflow is one that the console has never heard of.
let harness, gateway, keys, browser, page, faults;
const health = () => ({ live: true, ready: true, problems: [] });
const poll = (caseId, voters) =>
  harness.platform.deliberations.deliberate('poll', { caseId, question: 'Well?', voters });
const sees = (text) => page.getByText(text).first().waitFor();
const link = (name) => page.getByRole('link', { name, exact: true });

async function signIn(key) {
  await page.getByLabel('API key').fill(key);
  await page.keyboard.press('Enter');
}

// Inside a block, so that everything stops before its scratch folder is removed.
describe("the console's shell", () => {
  beforeAll(async () => {
    harness = await openPollPlatform({ CONSILIUM_GATEWAY_PORT: '0', CONSILIUM_LOG_LEVEL: 'silent' });
    keys = new ApiKeys(harness.platform.settings);
    [gateway, browser] = await Promise.all([startGateway(harness.platform, { health }), launchChromium()]);
    ({ page, faults } = await openTab(browser, gateway.url, { viewport: { width: 390, height: 800 } }));
  });
  afterEach(() => expect(faults.splice(0)).toEqual([]));
  afterAll(async () => {
    await Promise.all([browser?.close(), gateway?.stop()]);
    await harness?.platform.close();
  });

  it('asks for a key where keys are on, and offers only what its roles allow', async () => {
    const key = keys.create('reader', ['read']);
    await page.goto('/');
    await signIn('wrong');
    await sees('unknown, expired or revoked');
    expect(await accessibilityFaults(page)).toEqual([]);
    await signIn(key);
    await sees('No deliberations yet');
    expect(await page.getByRole('navigation', { name: 'Sections' }).getByRole('link').allTextContents()).toEqual([
      'Ward board',
      'Deliberations',
      'Outcomes',
    ]);
    await link('Check an export').click();
    await page.getByLabel('Verify a signed export').waitFor();
    expect(await page.getByRole('button', { name: 'Verify the whole log' }).count()).toBe(0);
    await link('Deliberations').click();
  });

  it('keeps the list live and filtered, and keeps what is being typed', async () => {
    await page.getByLabel('Patient id').pressSequentially('half');
    await Promise.all([poll('small', 1), poll('large', 8)]);
    await Promise.all([link('small').waitFor(), link('large').waitFor()]);
    expect(await page.getByLabel('Patient id').inputValue()).toBe('half');
    await page.getByLabel('Patient id').fill('');
    await page.getByLabel('Risk').selectOption('30% or more');
    await link('small').waitFor({ state: 'detached' });
    await link('large').waitFor();
    expect(await link('small').count()).toBe(0);
    await page.getByLabel('Status').selectOption('Failed');
    await link('Clear the filters').click();
    await link('small').waitFor();
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(390);
  });

  it('says when it has lost the gateway, and catches up by itself', async () => {
    await gateway.stop();
    await sees('Not live');
    await poll('meanwhile', 1);
    harness.platform.settings.gateway.port = Number(new URL(gateway.url).port);
    gateway = await startGateway(harness.platform, { health });
    await link('meanwhile').waitFor();
    await page.getByText('Not live').waitFor({ state: 'detached' });
    expect(await link('meanwhile').count()).toBe(1);
  });

  it('goes back to sign-in when its key is revoked', async () => {
    const key = keys.create('admin', ['admin']);
    keys.revoke('reader');
    await signIn(key);
    await link('Audit').waitFor();
  });

  it('shows the events of a workflow that it does not know, and retries a failure', async () => {
    harness.vote(votePort(() => 'no number'));
    await poll('failing', 1);
    harness.vote(votePort());
    await link('failing').click();
    await sees('Failed at vote/1');
    await page.getByRole('button', { name: 'Retry' }).click();
    await page.getByRole('list', { name: 'Events' }).getByText('poll.counted').waitFor();
    await sees('"total": 1');
    await page.goto('/#/deliberations/no-such-case');
    await sees("no deliberation or case has the id 'no-such-case'");
  });

  it('checks a file again each time that it is chosen, and says whose it is', async () => {
    const { audit, deliberations } = harness.platform;
    const { signature, ...content } = await audit.export([await deliberations.resolve('small')], 'auditor');
    const { privateKey } = generateKeyPairSync('ed25519');
    const forged = { ...content, publicKey: publicKeyText(privateKey) };
    const file = join(harness.platform.settings.dataDir, 'chosen.json');
    const choose = (exported) => {
      writeFileSync(file, JSON.stringify(exported));
      return page.getByLabel('Or verify a signed export').setInputFiles(file);
    };
    await link('Audit').click();
    await choose({ ...content, signature });
    await sees("The file is signed by this installation's key");
    await choose({ ...forged, signature: signText(canonicalJson(forged), privateKey) });
    await sees('Not trusted: not from this installation');
    await page.getByRole('button', { name: 'Verify the whole log' }).click();
    await sees('Checked the whole log');
    expect(await page.getByText('chosen.json').count()).toBe(0);
  });

  it('names the event that was tampered with, and who read what', async () => {
    const { dataSource } = await harness.platform.log();
    const id = await harness.platform.deliberations.resolve('small');
    await dataSource.query('UPDATE streams SET risk = 0.9 WHERE id = $1', [id]);
    await link('Audit').click();
    await page.getByRole('button', { name: 'Verify the whole log' }).click();
    await sees('Not verified: 1 problem');
    await sees('the list shows risk 0.9');
    await page.getByRole('row', { name: /admin retry/ }).waitFor();
  });

  it('shows what one person has seen, and where an archived record went', async () => {
    const { audit, deliberations } = harness.platform;
    const id = await deliberations.resolve('failing');
    await audit.logAccess('a colleague', 'show', [id]);
    await page.getByLabel('What this person has seen').fill('a colleague');
    await page.getByRole('button', { name: 'Show' }).click();
    await page.getByRole('row', { name: /a colleague show .* case failing/ }).waitFor();
    expect(await page.getByRole('group', { name: 'Accesses' }).getByRole('row').count()).toBe(2);

    await (await harness.platform.log()).dataSource.query('DELETE FROM outbox');
    const folder = join(harness.platform.settings.dataDir, 'archives');
    await audit.archive({ before: new Date(), folder }, 'archivist');
    await page
      .getByRole('link', { name: id.slice(0, 8) })
      .first()
      .click();
    await sees('Archived on');
    await sees(folder);
  });

  it('lists current results unless asked, and leads from a superseded one to the current', async () => {
    await poll('resent', 1);
    const { deliberationId } = await poll('resent', 2);
    await page.goto('/#/?caseId=resent');
    await link('resent').waitFor();
    await page.getByLabel('Superseded').check();
    await link('resent').nth(1).click();
    await link('Open the current result').click();
    expect(page.url()).toContain(deliberationId);
  });

  it('pages both ways, breaks no id, and returns to the place that was left', async () => {
    const ids = Array.from({ length: 101 }, (_, index) => `one-of-many-${index}`);
    await Promise.all(
      ids.map((caseId) => harness.platform.deliberations.submit('poll', { caseId, question: 'Well?', voters: 1 })),
    );
    await link('Deliberations').click();
    const total = await harness.platform.deliberations.count({ current: true });
    await sees(`Rows 1 to 50 of ${total}`);
    await link('Next →').click();
    await sees('Rows 51 to 100');
    expect(await page.evaluate(() => scrollY)).toBe(0);
    await link('Next →').click();
    await sees(`Rows 101 to ${total} of ${total}`);
    await link('← Previous').click();
    await sees('Rows 51 to 100');

    const last = page.locator('.case-link').last();
    expect((await last.boundingBox()).height).toBeLessThan(30);
    await last.click();
    await page.getByRole('navigation', { name: 'Views' }).waitFor();
    await page.goBack();
    await until(() => page.evaluate(() => scrollY > 1000));
  });

  it('sorts all of the rows by risk, over its pages', async () => {
    const { deliberationId } = await poll('gravest', 13);
    await poll('newer', 1);
    await link('Deliberations').click();
    await link('newer').waitFor();
    await page.getByLabel('Sort').selectOption('Highest risk first');
    const first = page.locator('tbody tr').first();
    await first.getByText('gravest').waitFor();
    expect(await first.getByRole('link').getAttribute('href')).toContain(deliberationId);
    await link('Next →').click();
    await sees('Rows 51 to 100');
    await link('← Previous').click();
    await first.getByText('gravest').waitFor();
  });

  it('says in plain words what is wrong with what was typed', async () => {
    await page.getByLabel('Case id').fill('x'.repeat(300));
    await page.keyboard.press('Enter');
    await sees("The field 'caseId' must have at most 256 characters.");
  });

  it('lists what another system has refused, and sends it again', async () => {
    const { deliveries } = await harness.platform.log();
    await deliveries.open('webhook');
    await poll('undelivered', 1);
    const [series] = await deliveries.dueSeries('webhook', [], 1);
    const [owed] = await deliveries.due('webhook', series);
    await deliveries.settle(owed, { state: 'refused', cause: 'It answered <b>422</b>.' });
    await link('Audit').click();
    await sees('It answered <b>422</b>.');
    expect(await accessibilityFaults(page)).toEqual([]);
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(390);
    await page.getByRole('button', { name: 'Send again: undelivered' }).press('Enter');
    await sees(/^0 refused, and \d+ waiting/);
    expect(await deliveries.list({ ids: [owed.id] }, 1)).toMatchObject([{ state: 'waiting' }]);
  });
});
