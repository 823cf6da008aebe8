import type { SystemFact } from '#domain/audit/system-facts';
import type { Deadlines } from '#domain/catalogue/deadlines';
import type { Actor, Position } from '#domain/events/envelope';
import { systemStream } from '#domain/events/streams';
import type { EventLog } from '#events/event-log';
import type { Clock } from './clock.js';
import type { Projected, ProjectedAges, ReadModels } from './read-models.js';
import { appendFact } from './write/append-facts.js';
import { ClusterCommands } from './write/cluster-commands.js';
import { DeploymentCommands } from './write/deployment-commands.js';
import { ReportReceipts } from './write/report-receipts.js';

export interface EngineSettings {
  staleAfterMs: number;
  deadlines: Deadlines;
}

export interface EnginePorts {
  log: EventLog;
  readModels: ReadModels;
  clock: Clock;
  settings: EngineSettings;
  /** This release's. */
  version: string;
}

/** The write path over its ports. Ingest, fold and sweep are functions of it, each in a folder of its own. */
export class Engine {
  readonly log: EventLog;
  readonly readModels: ReadModels;
  readonly clock: Clock;
  readonly settings: EngineSettings;
  readonly version: string;
  readonly deployments: DeploymentCommands;
  readonly clusters: ClusterCommands;
  readonly receipts: ReportReceipts;

  constructor({ log, readModels, clock, settings, version }: EnginePorts) {
    this.log = log;
    this.readModels = readModels;
    this.clock = clock;
    this.settings = settings;
    this.version = version;
    this.deployments = new DeploymentCommands(log, readModels, clock);
    this.clusters = new ClusterCommands(log, settings.staleAfterMs, clock);
    this.receipts = new ReportReceipts(log, clock);
  }

  /** With `cluster`, it holds only that one, or those. */
  async readAges(cluster?: string | string[] | null): Promise<ProjectedAges> {
    return this.agesOf(await this.readModels.projected(cluster));
  }

  /** The first that has reached `position`, or the last one within `waitMs`. */
  async readAgesThrough(position: Position, waitMs: number, cluster?: string | null): Promise<ProjectedAges> {
    return this.agesOf(await this.readModels.projectedThrough(position, waitMs, cluster));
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

  private async agesOf(projected: Projected): Promise<ProjectedAges> {
    return { ...projected, staleAfterMs: this.settings.staleAfterMs, now: await this.clock.checkedNow() };
  }
}
