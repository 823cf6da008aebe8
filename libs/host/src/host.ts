import type { Logger } from 'pino';
import { Registry } from 'prom-client';
import { appendFact } from '#commands/append-facts';
import { ClusterCommands } from '#commands/cluster-commands';
import { DeploymentCommands } from '#commands/deployment-commands';
import type { Database } from '#database/database';
import { type ProjectedHorizon, readHorizon } from '#database/read-models/horizon';
import { ProjectedStates } from '#database/read-models/saved-states';
import type { Actor } from '#domain/events/envelope';
import { systemStream } from '#domain/events/streams';
import type { SystemFact } from '#domain/events/system-facts';
import type { EventLog } from '#events/event-log';
import type { Settings } from './settings.js';
import { openStore, type Store } from './store.js';

/** What the API and the projector stand on. When one process runs both, they share it. */
export class Host {
  readonly database: Database;
  readonly log: EventLog;
  readonly deployments: DeploymentCommands;
  readonly clusters: ClusterCommands;
  readonly metrics = new Registry();

  constructor(
    readonly settings: Settings,
    readonly logger: Logger,
    private readonly store: Store,
  ) {
    this.database = store.database;
    this.log = store.log;
    this.deployments = new DeploymentCommands(store.log, new ProjectedStates(store.database));
    this.clusters = new ClusterCommands(store.log, settings.staleAfterMs);
  }

  horizon(cluster?: string | null): Promise<ProjectedHorizon> {
    return readHorizon(this.database, this.settings.staleAfterMs, cluster);
  }

  /** Records a fact about Candor itself. */
  async audit(
    subject: Parameters<typeof systemStream>[0],
    fact: SystemFact,
    actor: Actor,
    correlationId?: string,
  ): Promise<void> {
    await appendFact(this.log, systemStream(subject), fact, { actor, correlationId });
  }

  close(): Promise<void> {
    return this.store.close();
  }
}

export async function openHost(settings: Settings, logger: Logger): Promise<Host> {
  return new Host(settings, logger, await openStore(settings));
}
