import { spawnSync } from 'node:child_process';
import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe } from '@jest/globals';
import { CandorClient } from '#sdk/client';
import { eventually } from './eventually.js';
import { crashLoopReport, healthyReport, type AppOptions } from './observations.js';
import { TestReporter } from './reporter.js';
import { startServer, type TestServer } from './server.js';

export const NOTES = 'examples/notes';
export const describeWithHelm = spawnSync('helm', ['version']).status === 0 ? describe : describe.skip;

/** A copy of the example driver. Each edit is a file's new content, or gives it from the old. */
export function editedDriver(
  folder: string,
  edits: Record<string, string | Buffer | ((text: string) => string | Buffer)>,
) {
  cpSync(NOTES, folder, { recursive: true });
  for (const [file, edit] of Object.entries(edits)) {
    const path = join(folder, file);
    writeFileSync(path, typeof edit === 'function' ? edit(readFileSync(path, 'utf8')) : edit);
  }
  return folder;
}

export const DRIVER_SETTINGS = {
  CANDOR_STALE_AFTER: '1h',
  CANDOR_DEADLINE_NO_WORKER: '1h',
  CANDOR_DEADLINE_APPLY: '1h',
  CANDOR_DEADLINE_SETTLE: '0s',
  CANDOR_DIAGNOSTICS_AUTOMATIC_PER_MINUTE: '0',
};

/** Plays the applier and the cluster of one reporter. */
export class PlayedApplier {
  private readonly client: CandorClient;

  constructor(
    server: TestServer,
    private readonly reporter: TestReporter,
  ) {
    this.client = new CandorClient({ url: server.url, token: server.adminToken });
  }

  /** Carries the open revision out, and waits until its outcome shows. Gives the steps that it ran. */
  async carryOut(deploymentId: string, { failing = '', crashing = false, owner = 'USER' } = {}) {
    const steps: string[] = [];
    for (let lease; (lease = await this.claim('STEP', deploymentId));) {
      steps.push(lease.step);
      const outcome = lease.step === failing ? 'FAILED' : 'SUCCEEDED';
      const { cursor } = await this.client.reportProgress({ leaseToken: lease.token, outcome, owner });
      await this.projected(deploymentId, cursor);
      if (outcome === 'FAILED') return steps;
    }
    const { token, revision } = await this.claim('APPLY', deploymentId);
    await this.client.reportProgress({ leaseToken: token, outcome: 'SUCCEEDED' });
    await this.observe(
      deploymentId,
      { version: revision, workload: { declaredRevision: revision } },
      crashing,
    );
    await eventually(
      async () =>
        (await Array.fromAsync(this.client.revisions(deploymentId))).find(({ number }) => number === revision)
          .outcome !== null,
    );
    return steps;
  }

  async observe(deploymentId: string, options: AppOptions, crashing = false) {
    const [, namespace, name] = deploymentId.split('/');
    const { cursor } = await this.reporter.report([
      (crashing ? crashLoopReport : healthyReport)({ namespace, name, ...options }),
    ]);
    await this.reporter.confirm();
    await this.projected(deploymentId, cursor);
  }

  /** Ends the backup that is queued, and gives its lease. */
  async finishBackup(deploymentId: string, location?: string) {
    const lease = await eventually(() => this.claim('STEP', deploymentId));
    const { cursor } = await this.client.reportProgress({
      leaseToken: lease.token,
      outcome: 'SUCCEEDED',
      artifact: location,
    });
    await this.projected(deploymentId, cursor);
    return lease;
  }

  private projected(deploymentId: string, atLeast: string) {
    return eventually(async () => void (await this.client.deploymentStatus(deploymentId, { atLeast })));
  }

  private claim(kind: 'STEP' | 'APPLY', deploymentId: string) {
    return this.client.claimWork({ kind, deploymentId, worker: 'applier', leaseSeconds: 600 });
  }
}

/** Adds the example driver, and the environments `staging` and `production` in the reporter's cluster. */
export async function setUpDrivers(server: TestServer, cluster: string) {
  const commands = [
    ['driver', 'add', NOTES],
    ['env', 'add', 'staging', '--cluster', cluster, '--param', 'title=Staging', '--param', 'otherDrivers=1'],
    [
      'env',
      'add',
      'production',
      '--cluster',
      cluster,
      '--param',
      'storage.size=9Gi',
      '--roll-back-on-failure',
    ],
  ];
  for (const command of commands) {
    const { code, stderr } = await server.cli(command);
    if (code !== 0) throw new Error(stderr);
  }
}

/** A server with `setUpDrivers` in the cluster `prod`, for one spec file. */
export function useDrivers() {
  let stopConfirming: () => Promise<void>;
  const stage = {
    server: null as TestServer,
    admin: null as CandorClient,
    applier: null as PlayedApplier,
    reporter: null as TestReporter,
    /** Gives the steps that ran. */
    async deploy(deploymentId: string, input = {}, how = {}) {
      await stage.admin.deployWithDriver({ deploymentId, driver: 'notes', appVersion: '1', ...input });
      return stage.applier.carryOut(deploymentId, how);
    },
    latest: async (id: string) => (await Array.fromAsync(stage.admin.revisions(id, { limit: 1 })))[0],
  };
  beforeAll(async () => {
    const server = (stage.server = await startServer({ env: DRIVER_SETTINGS }));
    stage.admin = new CandorClient({ url: server.url, token: server.adminToken });
    stage.reporter = await TestReporter.register(server, 'prod');
    await stage.reporter.snapshot([]);
    stopConfirming = stage.reporter.keepConfirming();
    stage.applier = new PlayedApplier(server, stage.reporter);
    await setUpDrivers(server, 'prod');
  });
  afterAll(async () => {
    await stopConfirming?.();
    await stage.server?.stop();
  });
  return stage;
}
