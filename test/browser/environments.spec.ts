import { describe, expect, it } from '@jest/globals';
import { PlayedApplier, setUpDrivers } from '../support/drivers.js';
import { eventually } from '../support/eventually.js';
import { axeFindings, dialogIsGone, phaseIs, reads, region } from './browser.js';
import { MARKUP } from './scene.js';
import { useSite } from './site.js';

const site = useSite({ CANDOR_DEADLINE_SETTLE: '0s' });

describe('environments', () => {
  let applier: PlayedApplier;
  const [staging, production] = ['prod/staging/wiki', 'prod/production/wiki'];
  const cellOf = (page, id: string) => page.getByRole('group', { name: id, exact: true });
  async function confirm(page, name: string | RegExp) {
    await page.getByRole('dialog').getByRole('button', { name }).click();
    await dialogIsGone(page);
  }

  it('shows a team that only observes none of it', async () => {
    const { page, traffic } = await site.open('/deployments/prod/shop/web', site.operator);
    await phaseIs(page, 'Running');
    await eventually(() => traffic.some((text) => text.includes('"environments":[]')));
    expect(await page.getByText(/environment|backup|driver/i).count()).toBe(0);
  });

  it("deploys from a form that is made from the driver's schema", async () => {
    await setUpDrivers(site.server, 'prod');
    applier = new PlayedApplier(site.server, site.prod);
    const { page } = await site.open('/', site.operator);
    await page.getByRole('link', { name: 'Environments' }).click();
    await page.getByRole('button', { name: 'Deploy an app' }).click();
    await page.getByLabel('Name', { exact: true }).fill('wiki');
    await page.getByLabel('App version').fill('1');
    expect(await page.getByLabel('Title').getAttribute('placeholder')).toBe('Staging');
    await page.getByLabel('Title').fill(MARKUP);
    await page.getByLabel('Storage: Size').fill('large');
    await reads(
      page.getByRole('dialog'),
      /A revision of prod\/staging\/wiki opens, with version 1. The driver’s setup Job runs/,
    );
    await page.getByRole('dialog').getByRole('button', { name: 'Deploy' }).click();
    await reads(page.getByRole('alert'), 'The parameter storage.size must match');
    expect(await axeFindings(page)).toEqual([]);
    await page.getByLabel('Storage: Size').fill('2Gi');
    await confirm(page, 'Deploy');

    await reads(cellOf(page, staging), 'Version 1 is not proven.');
    expect(await cellOf(page, staging).getByRole('button', { name: 'Promote' }).isDisabled()).toBe(true);
    await applier.carryOut(staging);
    await reads(cellOf(page, staging), 'Version 1 is proven.');
    await cellOf(page, staging).getByRole('button', { name: 'Deploy' }).click();
    expect(await page.getByLabel('Title').inputValue()).toBe(MARKUP);
  });

  it('does not change an app that is there when it has said that a new one is set up', async () => {
    const { page } = await site.open('/environments', site.operator);
    await page.getByRole('button', { name: 'Deploy an app' }).click();
    await page.getByLabel('Name', { exact: true }).fill('wiki');
    await page.getByLabel('App version').fill('2');
    await page.getByRole('dialog').getByRole('button', { name: 'Deploy' }).click();
    await reads(page.getByRole('alert'), 'prod/staging/wiki is deployed already, so nothing was done.');
  });

  it('promotes, backs up and restores, each after saying what will happen', async () => {
    const { page } = await site.open('/environments', site.operator);
    await cellOf(page, staging).getByRole('button', { name: 'Promote' }).click();
    await reads(page.getByRole('dialog'), 'prod/production/wiki gets version 1 and the driver notes@1.0.0');
    await confirm(page, 'Promote to production');
    await applier.carryOut(production);
    await reads(cellOf(page, production), 'Version 1 is proven.');

    await cellOf(page, production).getByRole('button', { name: 'Back up' }).click();
    await confirm(page, 'Back up');
    await applier.finishBackup(production, 'wiki-1.tar.gz');

    await cellOf(page, staging).getByRole('button', { name: 'Restore' }).click();
    await reads(page.getByRole('dialog'), 'prod/staging/wiki has no backup that can be restored');
    await page.getByLabel('From').selectOption(production);
    await reads(page.getByRole('dialog'), /what it holds now is lost. It then runs version 1/);
    await confirm(page, 'Replace its data');
    expect(await applier.carryOut(staging)).toEqual(['wiki-verify', 'wiki-restore']);

    await cellOf(page, production).getByRole('link').click();
    await reads(region(page, 'Backups'), /#1.*Succeeded r1, version 1Expires in 29d.*wiki-1.tar.gz/);
    await reads(region(page, 'Revisions'), 'Promoted from staging by on-call');
  });

  it('shows what an edit would redeploy before it saves it', async () => {
    const { page } = await site.open('/environments', site.operator);
    await page.getByRole('button', { name: 'Edit production' }).click();
    await page.getByLabel('Parameters').fill('{"title": "Live", "storage": {"size": "9Gi"}}');
    await page.getByRole('button', { name: 'Show what it would redeploy' }).click();
    await reads(
      page.getByRole('dialog'),
      'prod/production/wiki would be redeployed at version 1, with a new title.',
    );
    await confirm(page, 'Save, and redeploy 1');
    await reads(cellOf(page, production), 'Version 1 is not proven. Version 1 serves.');
  });

  it('gives a viewer no action, fits a phone, and proves nothing once the server is gone', async () => {
    const { page } = await site.open('/environments', site.viewer);
    await page.emulateMedia({ colorScheme: 'dark' });
    await page.setViewportSize({ width: 360, height: 800 });
    await reads(cellOf(page, staging), 'Version 1 is proven.');
    expect([await region(page, 'Apps').getByRole('button').count(), await axeFindings(page)]).toEqual([
      0,
      [],
    ]);
    expect(await page.evaluate(() => document.documentElement.scrollWidth - innerWidth)).toBeLessThanOrEqual(
      0,
    );
    await site.server.kill();
    await reads(cellOf(page, staging), /Unknown.*Version 1 is not proven/);
  });
});
