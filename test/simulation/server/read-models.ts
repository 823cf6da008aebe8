import type { SourceAges } from '#domain/freshness/freshness';
import type { Status } from '#domain/status/status';
import type { Changes } from '#engine/fold/rows';
import { parseCluster } from '#engine/fold/saved-rows';
import { MemoryReadModels } from '#engine/memory/memory-read-models';
import { SETTINGS } from '../engine/world.js';

/** Keeps statuses and standings parsed as well, since the checks read them after every step. */
export class ReadModels extends MemoryReadModels {
  readonly statuses = new Map<string, Status>();
  private readonly clusters = new Map();

  override apply(changes: Changes): void {
    super.apply(changes);
    const { inserted, upserted } = changes;
    for (const { id, status } of [...inserted.deployments, ...upserted.deployments])
      this.statuses.set(id, JSON.parse(status));
    for (const row of upserted.clusters) this.clusters.set(...parseCluster(row));
  }

  ages(now: number): SourceAges {
    const { projectedThrough } = this.committed;
    return { now, staleAfterMs: SETTINGS.staleAfterMs, projectedThrough, clusters: this.clusters };
  }
}
