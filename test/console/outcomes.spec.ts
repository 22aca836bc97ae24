import { WITHOUT_ENCODER, workspace } from '#test/cli';
import { call, serve, until } from '#test/gateway';
import { syntheticCohort } from '#test/synthetic-cohort';
import { accessibilityFaults, launchChromium, openTab } from './browser';

const ODD_WARD = '<b>East & co</b>';
let server, browser;

// Inside a block, so that everything stops before its scratch folder is removed.
describe('the outcomes page', () => {
  beforeAll(async () => {
    [server, browser] = await Promise.all([serve(await workspace(WITHOUT_ENCODER)), launchChromium()]);
  });
  afterAll(() => Promise.all([browser?.close(), server?.stop()]));

  it('shows observed and expected deaths, what is pending, and one ward', async () => {
    const { page, faults } = await openTab(browser, server.url, { viewport: { width: 1280, height: 900 } });
    const sees = (text) => page.getByText(text).first().waitFor();
    await page.goto('/#/outcomes');
    await sees('No stay can be scored yet');

    const cohort = syntheticCohort(9);
    const stays = cohort.map(({ stay }, at) => ({
      ...stay,
      profile: { ...stay.profile, ward: at < 3 ? ODD_WARD : 'West' },
    }));
    await call(server.url, '/v1/cases', { body: stays });
    await call(server.url, '/v1/outcomes', {
      body: cohort.slice(0, 7).map(({ stay, died }) => ({ caseId: stay.caseId, died })),
    });
    await until(async () => (await call(server.url, '/v1/deliberations?status=completed')).json.rows.length === 9);
    await page.reload();
    await sees('Of 7 stays, 2 ended in death');
    await sees('22.2% of the stays have no outcome yet');
    await page.getByRole('rowheader', { name: ODD_WARD }).waitFor();
    expect(await page.locator('b').count()).toBe(0);
    for (const width of [1280, 360]) {
      await page.setViewportSize({ width, height: 900 });
      expect(await accessibilityFaults(page)).toEqual([]);
      expect(await page.evaluate('document.documentElement.scrollWidth')).toBeLessThanOrEqual(width);
    }

    await page.getByRole('textbox', { name: 'Ward' }).fill(ODD_WARD);
    await page.getByRole('button', { name: 'Show' }).click();
    await sees('Of 3 stays, 1 ended in death');
    expect(faults).toEqual([]);
  });
});
