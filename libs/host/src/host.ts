import type { Logger } from 'pino';
import { Registry } from 'prom-client';
import { appendFact } from '#commands/append-facts';
import { ClusterCommands } from '#commands/cluster-commands';
import { DeploymentCommands } from '#commands/deployment-commands';
import { ReportReceipts } from '#commands/report-receipts';
import type { Database } from '#database/database';
import { type ProjectedHorizon, readProjected } from '#database/read-models/horizon';
import { ProjectedStates } from '#database/read-models/saved-states';
import type { Actor } from '#domain/events/envelope';
import { systemStream } from '#domain/events/streams';
import type { SystemFact } from '#domain/events/system-facts';
import type { EventLog } from '#events/event-log';
import { CLOCK_SYNC_MS, DatabaseClock } from './database-clock.js';
import type { Settings } from './settings.js';
import { openStore, type Store } from './store.js';

/** What the API and the projector stand on. When one process runs both, they share it. */
export class Host {
  readonly database: Database;
  readonly log: EventLog;
  readonly deployments: DeploymentCommands;
  readonly clusters: ClusterCommands;
  readonly receipts: ReportReceipts;
  readonly clock: DatabaseClock;
  readonly metrics = new Registry();
  private readonly clockTimer: NodeJS.Timeout;

  constructor(
    readonly settings: Settings,
    readonly logger: Logger,
    private readonly store: Store,
  ) {
    this.database = store.database;
    this.log = store.log;
    this.clock = new DatabaseClock(store.database);
    // Requests and duties tell of a database that is away.
    this.clockTimer = setInterval(() => void this.clock.sync().catch(() => undefined), CLOCK_SYNC_MS).unref();
    this.deployments = new DeploymentCommands(store.log, new ProjectedStates(store.database), this.clock);
    this.clusters = new ClusterCommands(store.log, settings.staleAfterMs, this.clock);
    this.receipts = new ReportReceipts(store.log, this.clock);
  }

  async horizon(cluster?: string | null): Promise<ProjectedHorizon> {
    const projected = await readProjected(this.database, cluster);
    return { ...projected, staleAfterMs: this.settings.staleAfterMs, now: await this.clock.checkedNow() };
  }

  /** Records a fact about Candor itself. */
  async audit(
    subject: Parameters<typeof systemStream>[0],
    fact: SystemFact,
    actor: Actor,
    correlationId?: string,
  ): Promise<void> {
    await appendFact(this.log, systemStream(subject), fact, { actor, correlationId }, this.clock);
  }

  close(): Promise<void> {
    clearInterval(this.clockTimer);
    return this.store.close();
  }
}

export async function openHost(settings: Settings, logger: Logger): Promise<Host> {
  const host = new Host(settings, logger, await openStore(settings));
  await host.clock.sync().catch(async (error: unknown) => {
    await host.close();
    throw error;
  });
  return host;
}
