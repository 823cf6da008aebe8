import { afterAll, afterEach, beforeAll, expect } from '@jest/globals';
import type { BrowserContext } from 'playwright-core';
import { badRolloutReport, healthyReport } from '../support/observations.js';
import { TestReporter } from '../support/reporter.js';
import { startServer, type TestServer } from '../support/server.js';
import { launchBrowser, openTab } from './browser.js';
import { projected, reportWithMarkup, stageLateReport } from './scene.js';

const SETTINGS = {
  // No limit may run out while a slow browser is on its way to a page.
  CANDOR_STALE_AFTER: '1h',
  CANDOR_DEADLINE_NO_WORKER: '30m',
  CANDOR_DIAGNOSTICS_TIMEOUT: '30m',
  CANDOR_WEBHOOK_TIMEOUT: '30m',
  CANDOR_WEBHOOK_ALLOW: '127.0.0.1',
  CANDOR_WEBHOOK_ATTEMPTS: '1',
};

/**
 * A server and a browser for one spec file. In `prod/shop`, `web` and `live` run, `cart` has a bad rollout over a
 * good one, `mail` crashes with markup in its message, and `search` is being built after a refused report.
 */
class Site {
  server!: TestServer;
  prod!: TestReporter;
  viewer = '';
  operator = '';
  private browser: BrowserContext | undefined;
  private readonly tabs: Awaited<ReturnType<typeof openTab>>[] = [];
  private readonly stops: (() => Promise<void>)[] = [];

  async start(env: object) {
    await Promise.all([this.stage(env), launchBrowser().then((browser) => (this.browser = browser))]);
  }

  async open(path: string, token: string | null) {
    const link = `${this.server.url}${path}${token === null ? '' : `#token=${token}`}`;
    const tab = await openTab(this.browser!, link);
    this.tabs.push(tab);
    return tab;
  }

  onEnd(stop: () => Promise<void>) {
    this.stops.push(stop);
  }

  /** Every test also shows that its pages threw nothing, broke no policy, and asked no other host. */
  async closeTabs() {
    const tabs = this.tabs.splice(0);
    for (const { page } of tabs) {
      await page.evaluate(() => localStorage.clear());
      await page.close();
    }
    for (const { faults, origins } of tabs) {
      expect(faults).toEqual([]);
      expect([...origins]).toEqual([this.server.url]);
    }
  }

  async stop() {
    await Promise.all(this.stops.map((stop) => stop()));
    await Promise.all([this.browser?.close(), this.server?.stop()]);
  }

  private async stage(env: object) {
    this.server = await startServer({ env: { ...SETTINGS, ...env } });
    this.viewer = await this.server.createToken({ name: 'dev', roles: ['VIEWER'] });
    this.operator = await this.server.createToken({ name: 'on-call', roles: ['OPERATOR'] });
    this.prod = await TestReporter.register(this.server, 'prod');
    await this.prod.snapshot([
      ...['web', 'cart', 'live'].map((name) => healthyReport({ name })),
      reportWithMarkup('mail'),
    ]);
    await this.prod.report([badRolloutReport({ name: 'cart' })]);
    await stageLateReport(this.server, 'prod/shop/search');
    this.onEnd(this.prod.keepConfirming());
    await projected(this.server);
  }
}

export function useSite(env = {}) {
  const site = new Site();
  beforeAll(() => site.start(env));
  afterEach(() => site.closeTabs());
  afterAll(() => site.stop());
  return site;
}
