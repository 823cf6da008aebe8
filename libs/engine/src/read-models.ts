import type { ProjectedCluster } from '#domain/cluster/projected-cluster';
import type { Position, RecordedEvent } from '#domain/events/envelope';
import type { SourceAges } from '#domain/freshness/freshness';
import type { Member } from '#domain/incidents/member';
import type { Revision, UsedKey } from '#domain/revisions/revision';
import type { Instant } from '#domain/time';
import type { Changes } from './fold/rows.js';
import type { ProjectedDeployment } from './fold/saved-rows.js';

export type EventRef = Pick<RecordedEvent, 'id' | 'stream' | 'version'>;

export interface Checkpoint {
  /** The last event that the read models hold. */
  position: Position | null;
  /** The last event that is no confirmation or baseline, as those get dropped. A log without it is another log. */
  anchor: EventRef | null;
  projectedThrough: Instant;
  /** Null until something is projected. */
  rulesVersion: number | null;
  /** The lease token of the one projector that may write. */
  writer: number;
}

export interface ProjectedAges extends SourceAges {
  position: Position | null;
  rulesVersion: number | null;
}

/** The part of the source ages that is stored. */
export type Projected = Omit<ProjectedAges, 'now' | 'staleAfterMs'>;

/** A cluster's listed deployments, as of `position` or later. */
export interface Listed {
  ids: string[];
  position: Position | null;
}

/** What the read models have of one deployment, as of its `version`. */
export interface Recalled {
  version: number;
  /** Null while their state holds it, as it can then still change. */
  revision: Revision | null;
  usedKey: UsedKey | null;
}

export interface Commit {
  from: Checkpoint;
  to: Checkpoint;
  changes: Changes;
  /** The last event that was read, which a failover since then may have lost. */
  lastRead?: EventRef;
}

/** What the fold needs of the read models that it fills. */
export interface FoldTarget {
  checkpoint(): Promise<Checkpoint>;
  projectedClusters(): Promise<Map<string, ProjectedCluster>>;
  /** The members of incidents that have not ended, in the order of the log. */
  openMembers(): Promise<Member[]>;
  /** States that were saved under other rules are left out. */
  load(ids: string[]): Promise<Map<string, ProjectedDeployment>>;
  /** Gives how to commit the rows and the checkpoint together, which gives false if that is no longer `from`. */
  prepare(commit: Commit): () => Promise<boolean>;
}

/** All that the engine asks of the read models. They may lag, so the log always has the last word. */
export interface ReadModels extends FoldTarget {
  /** With `cluster`, it holds only that one, or those. */
  projected(cluster?: string | string[] | null): Promise<Projected>;
  /** The first that has reached `position`, or the last one within `waitMs`. */
  projectedThrough(position: Position, waitMs: number, cluster?: string | null): Promise<Projected>;
  listed(cluster: string): Promise<Listed>;
  recall(id: string, wanted: { revision?: number; key?: string }): Promise<Recalled>;
  /** A cluster's deployments that could not be folded. They read `UNKNOWN`. */
  unfoldable(cluster: string): Promise<Set<string>>;
  /** Deployments with a deadline that is due: by the clock for work, and by the confirmed view for the runtime. */
  due(now: Instant, page: { after: string; limit: number }): Promise<string[]>;
  /** Deployments with any deadline, due or not, or with history later than `now`. */
  withTimesAhead(now: Instant): Promise<string[]>;
}
