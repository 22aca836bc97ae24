import { startGateway } from '#gateway';
import { until } from '#test/gateway';
import { openPollPlatform } from '#test/poll-platform';
import { startProvider } from '#test/sign-on-provider';
import { accessibilityFaults, launchChromium } from './browser';

describe('single sign-on in the console', () => {
  let provider, harness, gateway, browser, page;
  const health = () => ({ live: true, ready: true, problems: [] });
  const button = (name) => page.getByRole('button', { name });
  const sees = (text) => page.getByText(text).first().waitFor();
  const poll = (caseId) => harness.platform.deliberations.deliberate('poll', { caseId, question: 'Well?', voters: 1 });

  async function signIn(login) {
    await button('hospital account').click();
    await page.locator('[name=login]').fill(login);
    await page.locator('[name=password]').fill('any');
    await button('Sign-in').click();
    await button('Continue').click();
  }

  beforeAll(async () => {
    provider = await startProvider({ auditor: { roles: ['admin'] }, nurse: { roles: ['admin'], wards: ['MICU'] } });
    harness = await openPollPlatform({ ...provider.env, CONSILIUM_GATEWAY_PORT: '0', CONSILIUM_LOG_LEVEL: 'silent' });
    [gateway, browser] = await Promise.all([startGateway(harness.platform, { health }), launchChromium()]);
    provider.state.consoleUrl = `${gateway.url}/`;
    provider.changeKeys();
    page = await browser.newPage({ baseURL: gateway.url });
    page.setDefaultTimeout(90_000);
    // The provider's login pages ask for a font from elsewhere.
    await page.route(
      (url) => url.hostname !== '127.0.0.1',
      (route) => route.abort(),
    );
    await poll('first');
  });
  afterAll(async () => {
    await Promise.all([browser?.close(), gateway?.stop()]);
    await harness?.platform.close();
    provider?.stop();
  });

  it('does not take an answer that this tab did not ask for', async () => {
    await page.goto('/?code=1&state=2');
    await sees('not begun in this tab');
    expect(await accessibilityFaults(page)).toEqual([]);
  });

  it('comes back to the page that was asked for, and renews its token unseen', async () => {
    provider.state.tokenSeconds = 2;
    await page.goto('/#/deliberations?caseId=second');
    await signIn('auditor');
    await button('Sign out').waitFor();
    expect(page.url()).toBe(`${gateway.url}/#/deliberations?caseId=second`);
    await until(() => provider.state.grants.includes('refresh_token'));
    await poll('second');
    await page.getByRole('link', { name: 'second', exact: true }).waitFor();
    const { rows } = await harness.platform.audit.accesses({ caseId: 'second' });
    expect(rows.map(({ actor }) => actor)).toContain('sso:auditor');
  });

  it('asks again once a token can be neither used nor renewed, and works under the new keys', async () => {
    provider.state.tokenSeconds = 600;
    provider.changeKeys();
    await page.context().clearCookies();
    await signIn('nurse');
    await sees('nurse (MICU)');
    await page.goto('/#/deliberations');
    await sees('No deliberations yet');
    expect(await page.getByRole('link', { name: 'Audit' }).count()).toBe(0);
  });

  it('signs out of the provider too', async () => {
    await button('Sign out').click();
    await button('Yes, sign me out').click();
    await sees('Sign-out Success');
    await page.goto('/');
    await button('hospital account').click();
    expect(await page.locator('[name=login]').isEditable()).toBe(true);
  });
});
