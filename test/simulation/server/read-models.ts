import type { ClusterStanding } from '#domain/cluster/standing';
import type { Horizon } from '#domain/status/freshness';
import type { Status } from '#domain/status/status';
import { type Changes, shapeOf, TABLE_NAMES } from '#database/read-models/rows';
import { loadProjected } from '#database/read-models/saved-states';
import { SETTINGS } from '../engine/world.js';

const KEYS = Object.fromEntries(TABLE_NAMES.map((table) => [table, shapeOf(table).key]));
const keyOf = (table: string, row): string => KEYS[table].map((column) => row[column]).join(' ');

/** Stands in for PostgreSQL: it keeps the rows that the real fold writes. */
export class ReadModels {
  readonly tables = Object.fromEntries(TABLE_NAMES.map((table) => [table, new Map()]));
  readonly statuses = new Map<string, Status>();
  checkpoint = { position: null as string | null, projectedThrough: 0 };
  private standings = new Map<string, ClusterStanding>();

  commit({ inserted, upserted, deleted }: Changes): void {
    for (const table of TABLE_NAMES) {
      for (const row of inserted[table]) {
        if (this.tables[table].has(keyOf(table, row))) throw new Error(`Duplicate key in ${table}`);
        this.write(table, row);
      }
      for (const row of upserted[table]) this.write(table, row);
      for (const row of deleted[table] ?? []) this.tables[table].delete(keyOf(table, row));
    }
    if (upserted.clusters.length > 0) this.standings = this.readStandings();
  }

  rows(table: string) {
    return [...this.tables[table].values()];
  }

  horizon(now: number): Horizon {
    const { projectedThrough } = this.checkpoint;
    return { now, staleAfterMs: SETTINGS.staleAfterMs, projectedThrough, clusters: this.standings };
  }

  readStandings(): Map<string, ClusterStanding> {
    return new Map(
      this.rows('clusters').map((row) => [
        row.name,
        { ...JSON.parse(row.standing), confirmedAt: row.confirmed_at },
      ]),
    );
  }

  /** Through the real parser of saved states. */
  loadProjected(ids: string[]) {
    const joined = (table: string, id: string, column: string) =>
      this.rows(table)
        .filter((row) => row.deployment_id === id)
        .map((row) => row[column])
        .join();
    const rows = ids
      .filter((id) => this.tables.deployment_states.has(id))
      .map((id) => ({
        id,
        state: this.tables.deployment_states.get(id).state,
        status: this.tables.deployments.get(id)?.status ?? null,
        pods: joined('pods', id, 'tracked'),
        revisions: joined('revisions', id, 'revision'),
      }));
    return loadProjected({ query: async () => rows } as never, ids);
  }

  private write(table: string, row): void {
    const key = keyOf(table, row);
    if (table === 'tallies') return this.addTally(key, row);
    this.tables[table].set(key, row);
    if (table === 'deployments') this.statuses.set(row.id, JSON.parse(row.status));
  }

  private addTally(key: string, amounts): void {
    const before = this.tables.tallies.get(key);
    const row = { ...amounts };
    const counters = ['deployments', 'pods_ready', 'pods_total'];
    for (const counter of counters) row[counter] += before?.[counter] ?? 0;
    if (counters.some((counter) => row[counter] !== 0)) this.tables.tallies.set(key, row);
    else this.tables.tallies.delete(key);
  }
}
