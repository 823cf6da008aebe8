import { afterAll, afterEach, beforeAll, describe, expect, it } from '@jest/globals';
import type { BrowserContext } from 'playwright-core';
import { eventually } from '../support/eventually.js';
import { badRolloutReport, healthyReport } from '../support/observations.js';
import { TestReporter } from '../support/reporter.js';
import { startServer, type TestServer } from '../support/server.js';
import { axeFindings, launchBrowser, openTab, phaseIs, region } from './browser.js';
import {
  addWebhook,
  answerDiagnostics,
  failBuild,
  MARKUP,
  recordIntent,
  reportWithMarkup,
  stageLateReport,
} from './scene.js';

const FILLER_DEPLOYMENTS = 400;

let server: TestServer;
let browser: BrowserContext;
let prod: TestReporter;
let tokens: { viewer: string; operator: string };
const stops: (() => Promise<void>)[] = [];
const tabs: Awaited<ReturnType<typeof openTab>>[] = [];

async function open(path: string, token: string | null) {
  const tab = await openTab(browser, `${server.url}${path}${token === null ? '' : `#token=${token}`}`);
  tabs.push(tab);
  return tab;
}

beforeAll(async () => {
  [server, browser] = await Promise.all([
    startServer({
      env: { CANDOR_STALE_AFTER: '10m', CANDOR_WEBHOOK_ALLOW: '127.0.0.1', CANDOR_WEBHOOK_ATTEMPTS: '1' },
    }),
    launchBrowser(),
  ]);
  tokens = {
    viewer: await server.createToken({ name: 'dev', roles: ['VIEWER'] }),
    operator: await server.createToken({ name: 'on-call', roles: ['OPERATOR'] }),
  };
  prod = await TestReporter.register(server, 'prod');
  await prod.snapshot([
    ...['web', 'cart', 'live'].map((name) => healthyReport({ name })),
    reportWithMarkup('mail'),
  ]);
  await prod.report([badRolloutReport({ name: 'cart' })]);
  await stageLateReport(server, 'prod/shop/search');

  const lab = await TestReporter.register(server, 'lab');
  const names = Array.from(
    { length: FILLER_DEPLOYMENTS },
    (_, index) => `job-${String(index).padStart(3, '0')}`,
  );
  await lab.snapshot(names.map((name) => healthyReport({ namespace: 'batch', name, replicas: 1 })));
  stops.push(prod.keepConfirming());
});

afterEach(async () => {
  for (const { page, faults, origins } of tabs.splice(0)) {
    await page.evaluate(() => localStorage.clear());
    await page.close();
    expect(faults).toEqual([]);
    expect([...origins]).toEqual([server.url]);
  }
});

afterAll(async () => {
  await Promise.all(stops.map((stop) => stop()));
  await Promise.all([browser?.close(), server?.stop()]);
});

describe('signing in', () => {
  it('takes the token out of a link, and keeps it until sign-out', async () => {
    const { page } = await open('/?cluster=prod', tokens.viewer);
    await page.getByRole('heading', { name: '2 of 5 deployments need attention' }).waitFor();
    expect(page.url()).toBe(`${server.url}/?cluster=prod`);

    await page.reload();
    await page.getByRole('button', { name: 'Account: dev' }).click();
    await page.getByRole('button', { name: 'Sign out' }).click();
    await page.reload();
    await page.getByRole('heading', { name: 'Sign in' }).waitFor();
    expect(await axeFindings(page)).toEqual([]);
  });

  it('says what is wrong with a token, and accepts a good one', async () => {
    const { page } = await open('/fleet', null);
    const submit = async (token: string) => {
      await page.getByLabel('Access token').fill(token);
      await page.keyboard.press('Enter');
    };
    const refusals = [
      ['not-a-real-token', 'does not accept that token'],
      ['zwei Wörter', 'That is not a token'],
      [await server.createToken({ roles: ['WORKER'] }), 'needs the viewer role'],
    ] as const;
    for (const [token, problem] of refusals) {
      await submit(token);
      await page.getByRole('alert').filter({ hasText: problem }).waitFor();
    }
    await submit(` ${tokens.viewer} `);
    await region(page, 'prod').waitFor();
    expect(await page.title()).toBe('Fleet · Candor');
  });
});

describe('the overview', () => {
  it('lists the worst first, keeps filters in its address, and works by keyboard', async () => {
    const { page } = await open('/', tokens.viewer);
    const names = () => region(page, 'Deployments').locator('li strong').allTextContents();
    await eventually(async () => expect((await names()).slice(0, 3)).toEqual(['cart', 'mail', 'search']));

    await page.getByRole('button', { name: '2 Failed', exact: true }).click();
    await page.keyboard.press('/');
    await page.keyboard.type('shop');
    await eventually(() => expect(new URL(page.url()).search).toBe('?phase=failed&q=shop'));
    await page.reload();
    await eventually(async () => expect(await names()).toEqual(['cart', 'mail']));

    for (const key of ['/', 'ArrowDown', 'j', 'Enter']) await page.keyboard.press(key);
    await page.getByRole('heading', { name: 'mail' }).waitFor();
    await page.locator('main:focus').waitFor();
  });

  it('draws only the rows in view, and reaches the last', async () => {
    const { page } = await open('/?by=cluster', tokens.viewer);
    await region(page, 'Groups').getByRole('button', { name: /^lab/ }).click();
    const list = page.getByRole('list', { name: 'Deployments, worst first' });
    await list.locator(`[aria-setsize="${FILLER_DEPLOYMENTS}"]`).first().waitFor();
    await list.evaluate(({ parentElement }) => parentElement!.scrollTo(0, parentElement!.scrollHeight));
    await list.getByText('job-399').waitFor();
    expect(await list.getByRole('listitem').count()).toBeLessThan(40);
  });

  it('shows a change when the subscription tells of it', async () => {
    const { page } = await open('/?q=live', tokens.viewer);
    await page.getByRole('link', { name: /^live.*Running/ }).waitFor();
    await page.getByText('Live', { exact: true }).waitFor();
    await prod.report([badRolloutReport({ name: 'live' })]);
    await page.getByRole('link', { name: /^live.*Failed.*Crash loop.*r1 serves/ }).waitFor();
    await eventually(() =>
      expect(tabs[0]!.traffic.join()).toContain('{"deploymentStatusChanged":{"id":"prod/shop/live"}}'),
    );
  });
});

describe('a viewer', () => {
  it('sees where proof stopped and whose move it is, and never receives operator detail', async () => {
    const { page, traffic } = await open('/deployments/prod/shop/cart', tokens.viewer);
    await phaseIs(page, /Failed.*Crash loop/);
    expect(await page.locator('[aria-current=step]').textContent()).toContain('StartupProof stopped here');
    expect(await region(page, 'What is safe next').textContent()).toContain('The app team’s move');
    expect(await region(page, 'Desired and serving').textContent()).toMatch(
      /Revision 2Failed.*Revision 1Degraded/,
    );
    await region(page, 'Pods').getByText('Revision 1 · serving').waitFor();
    expect(await page.getByRole('button', { name: /Retry|Roll back/ }).count()).toBe(0);
    expect(await page.getByRole('link', { name: /Debug|Platform/ }).count()).toBe(0);

    for (const path of ['/deployments/prod/shop/cart/debug', '/platform']) {
      await page.goto(server.url + path);
      await page.getByText('This view is for operators').waitFor();
    }
    await page.getByRole('link', { name: 'Fleet' }).click();
    await region(page, 'prod').waitFor();
    expect(traffic.join()).toContain('CRASH_LOOP');
    expect(traffic.join()).not.toMatch(/operator|rawText|db\.internal|registry\.example|node-1/);
  });
});

describe('an operator', () => {
  it('sees the lease, the refused report, and the events behind a claim', async () => {
    const { page } = await open('/deployments/prod/shop/search/debug', tokens.operator);
    await region(page, 'Status now').getByText('builder-quick').waitFor();
    expect(await region(page, 'Status now').textContent()).toMatch(
      /StageBuild.*Attempt1.*Deadlinein \d.*pipeline-42/,
    );

    const events = region(page, 'Events').getByRole('listitem');
    await region(page, 'Evidence timeline')
      .getByText(/Refused at .*no longer/)
      .waitFor();
    await page.getByLabel('Only refused').check();
    await eventually(async () =>
      expect(await events.allTextContents()).toEqual([
        expect.stringMatching(/Worker.*Refused\. .*no longer/),
      ]),
    );

    await region(page, 'Status changes').getByRole('button', { name: /event/ }).first().click();
    await eventually(async () =>
      expect(await events.allTextContents()).toEqual([expect.stringContaining('builder-quick')]),
    );
    await events.click();
    await events.getByText('"correlationId": "pipeline-42"').waitFor();
  });

  it('travels back to before a bad rollout, and returns', async () => {
    const { page } = await open('/deployments/prod/shop/cart/debug', tokens.operator);
    await region(page, 'Status now').getByText('CRASH_LOOP').waitFor();
    await page.getByRole('slider', { name: 'Time' }).press('ArrowLeft');
    const past = region(page, 'Status in the past');
    await past.getByText('Running', { exact: true }).waitFor();
    await page.reload();
    await past.getByText('Running', { exact: true }).waitFor();
    expect(await past.textContent()).toContain('Desired revision1');
    await phaseIs(page, 'Failed');

    await page.getByLabel('Go to a time').fill('2021-01-01T00:00');
    await page.keyboard.press('Enter');
    await past.getByText('did not exist at this time').waitFor();
    await page.getByRole('button', { name: 'Back to now' }).click();
    await region(page, 'Status now').getByText('CRASH_LOOP').waitFor();
  });

  it('runs diagnostics, and reads events and the end of the log', async () => {
    const quiet = await TestReporter.register(server, 'quiet');
    await quiet.snapshot([healthyReport()]);
    const { page } = await open('/deployments/quiet/shop/web/debug', tokens.operator);
    await page.getByRole('button', { name: 'Run diagnostics' }).click();
    await page.getByText('Waiting for the cluster’s agent').waitFor();
    await answerDiagnostics(server, 'quiet', ['listening on :8080', MARKUP]);
    expect(await page.getByRole('group', { name: 'Log of app' }).textContent()).toBe(
      `listening on :8080\n${MARKUP}`,
    );
    expect(await page.getByRole('group', { name: 'Kubernetes events' }).textContent()).toContain(
      'Back-off restarting',
    );
    expect(await axeFindings(page)).toEqual([]);
  });

  it('reads markup in a pod’s message as text', async () => {
    const { page } = await open('/deployments/prod/shop/mail/debug', tokens.operator);
    await region(page, 'Status now').getByText(MARKUP).waitFor();
    await region(page, 'Pods').getByText(MARKUP).first().waitFor();
    expect(await page.locator('main').locator('img, b, script').count()).toBe(0);
    expect(await page.title()).toBe('Debug prod/shop/mail · Candor');

    // Were markup ever to get in, the page's policy would keep it from running.
    await page.evaluate((markup) => document.body.insertAdjacentHTML('beforeend', markup), MARKUP);
    await eventually(() => expect(tabs[0]!.faults).toEqual([expect.stringContaining('script-src')]));
    expect(await page.title()).toBe('Debug prod/shop/mail · Candor');
    tabs[0]!.faults.length = 0;
  });

  it('retries and cancels only after confirming', async () => {
    const deploymentId = 'prod/tools/report';
    await failBuild(server, deploymentId);
    const { page, traffic } = await open(`/deployments/${deploymentId}`, tokens.operator);
    await page.getByRole('button', { name: 'Retry' }).click();
    expect(await axeFindings(page)).toEqual([]);
    await page.keyboard.press('Escape');
    await page.getByRole('dialog').waitFor({ state: 'detached' });
    expect(traffic.join()).not.toContain('retryDeployment');

    await page.getByRole('button', { name: 'Retry' }).click();
    await page.getByRole('button', { name: 'Retry revision 1' }).click();
    await phaseIs(page, 'Waiting for worker');
    await page.getByRole('button', { name: 'Cancel', exact: true }).click();
    await page.getByRole('button', { name: 'Cancel revision 1' }).click();
    await region(page, 'Revisions').getByText('Cancelled').waitFor();
  });

  it('is refused a rollback that was confirmed for a revision since replaced', async () => {
    const deploymentId = 'prod/shop/web';
    await recordIntent(server, { deploymentId, source: 'second' });
    const { page } = await open(`/deployments/${deploymentId}`, tokens.operator);
    await page.getByRole('button', { name: 'Roll back' }).click();
    await page.getByRole('dialog').getByText('this changes nothing in the cluster').waitFor();
    await recordIntent(server, { deploymentId, source: 'third' });
    await page.getByRole('button', { name: 'Roll back revision 2' }).click();
    await page.getByRole('dialog').getByRole('alert').waitFor();
    await page.getByRole('button', { name: 'Leave as is' }).click();

    await region(page, 'Path of revision 3').waitFor();
    await page.getByRole('button', { name: 'Roll back' }).click();
    await page.getByRole('button', { name: 'Roll back revision 3' }).click();
    await region(page, 'Revisions').getByText('Rolled back to r1 by on-call').waitFor();
  });
});

describe('the platform page', () => {
  it('shows leases and stage times, and sends a failed delivery again', async () => {
    const receiver = await addWebhook(server, 'prod/hooked');
    stops.push(receiver.stop);
    await failBuild(server, 'prod/hooked/api');
    const { page } = await open('/platform', server.adminToken);
    await page.getByRole('row', { name: /prod.shop.search r2 Build Leased 1 builder-quick in \d/ }).waitFor();
    await region(page, 'Time in each stage')
      .getByRole('row', { name: /^Build \d.*s \d.*s \d/ })
      .waitFor();
    await region(page, 'Projector').getByText('Keeping up').waitFor();

    const failed = page.getByRole('row', { name: /pager prod.hooked.api.*Failed.*503/ });
    await failed.waitFor();
    receiver.status = 204;
    await failed.getByRole('button', { name: 'Send again' }).click();
    await page.getByRole('row', { name: /pager prod.hooked.api.*Delivered.*204/ }).waitFor();
  });
});

describe.each([
  ['in the light', 'light', 1360],
  ['in the dark, on a phone', 'dark', 360],
] as const)('every page %s', (_, colorScheme, width) => {
  it('has no axe finding, and fits its width', async () => {
    const { page } = await open('/', tokens.operator);
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize({ width, height: 800 });
    const visits = [
      [/^cart/, 'Crash loop'],
      ['Debug', 'Rests on'],
      ['Fleet', 'Last confirmed'],
      ['Platform', 'builder-quick'],
      ['Deployments', 'need attention'],
    ] as const;
    for (const [link, text] of visits) {
      await page.getByRole('link', { name: link }).first().click();
      await page.getByText(text).first().waitFor();
      expect(await axeFindings(page)).toEqual([]);
      expect(await page.getByRole('alert').allTextContents()).toEqual([]);
      expect(
        await page.evaluate(() => document.documentElement.scrollWidth - innerWidth),
      ).toBeLessThanOrEqual(0);
    }
  });
});
