import type { ProjectedCluster } from '#domain/cluster/projected-cluster';
import type { Member } from '#domain/incidents/member';
import type { Revision } from '#domain/revisions/revision';
import type { Instant } from '#domain/time';
import { keyColumnsOf, TABLE_NAMES, type Changes, type Row, type Table } from '../fold/rows.js';
import { parseCluster, parseMember, parseState, type ProjectedDeployment } from '../fold/saved-rows.js';
import type { Checkpoint, Commit, Listed, Projected, ReadModels, Recalled } from '../read-models.js';
import type { OldRevision } from '../write/recall.js';

type AnyRow = Record<string, unknown>;

const KEY_COLUMNS = new Map(TABLE_NAMES.map((table) => [table, keyColumnsOf(table)]));
const COUNTERS = ['deployments', 'should_serve', 'pods_ready', 'pods_total'];

/** The rows that PostgreSQL would hold, for an engine with no database. */
export class MemoryReadModels implements ReadModels {
  committed: Checkpoint = {
    position: null,
    anchor: null,
    projectedThrough: 0,
    rulesVersion: null,
    writer: 0,
  };
  /** By the first column of the key, and then by the whole key. */
  private readonly tables = new Map(
    TABLE_NAMES.map((table) => [table, new Map<unknown, Map<string, AnyRow>>()]),
  );

  /** With `first`, only the rows whose key begins with it. */
  rows<T extends Table>(table: T, first?: string): Row<T>[] {
    const groups = this.tables.get(table);
    const chosen = first === undefined ? [...(groups?.values() ?? [])] : [groups?.get(first)];
    return chosen.flatMap((group) => [...(group?.values() ?? [])]) as Row<T>[];
  }

  checkpoint(): Promise<Checkpoint> {
    return Promise.resolve(this.committed);
  }

  projectedClusters(): Promise<Map<string, ProjectedCluster>> {
    return Promise.resolve(new Map(this.rows('clusters').map(parseCluster)));
  }

  openMembers(): Promise<Member[]> {
    const open = this.rows('incident_members').filter((row) => row.ended_at === null);
    return Promise.resolve(open.sort((a, b) => (a.position < b.position ? -1 : 1)).map(parseMember));
  }

  load(ids: string[]): Promise<Map<string, ProjectedDeployment>> {
    const loaded = ids
      .flatMap((id) => this.rows('deployment_states', id))
      .map(({ id, state, held_revisions }): [string, ProjectedDeployment] => {
        const status = this.rows('deployments', id)[0]?.status ?? null;
        const pods = this.rows('pods', id).map(({ tracked }) => tracked);
        const held = heldBy({ held_revisions });
        const revisions = this.rows('revisions', id).flatMap(({ number, revision }) =>
          held.has(number) ? revision : [],
        );
        return [id, parseState({ id, state, status, pods: pods.join(), revisions: revisions.join() })];
      });
    return Promise.resolve(new Map(loaded));
  }

  prepare({ from, to, changes }: Commit): () => Promise<boolean> {
    return () => {
      const current = from.position === this.committed.position && from.writer === this.committed.writer;
      if (current) {
        this.apply(changes);
        this.committed = to;
      }
      return Promise.resolve(current);
    };
  }

  apply({ inserted, upserted, deleted, cutBack }: Changes): void {
    for (const [cluster, at] of cutBack.gaps) {
      for (const gap of this.rows('gaps', cluster)) if (gap.to_at > at) gap.to_at = Math.max(gap.from_at, at);
    }
    for (const [id, at] of cutBack.status_history) {
      for (const row of this.rows('status_history', id)) row.at = Math.min(row.at, at);
    }
    const removed: Partial<Record<Table, AnyRow[]>> = deleted;
    for (const table of TABLE_NAMES) {
      for (const row of inserted[table]) {
        this.edit(table, row, (before) => {
          if (before) throw new Error(`Duplicate key in ${table}`);
          return row;
        });
      }
      for (const row of upserted[table])
        this.edit(table, row, (before) => (table === 'tallies' ? added(row, before) : row));
      for (const row of removed[table] ?? []) this.edit(table, row, () => null);
    }
  }

  async projected(cluster?: string | string[] | null): Promise<Projected> {
    const { position, projectedThrough, rulesVersion } = this.committed;
    const clusters = [...(await this.projectedClusters())].filter(([name]) =>
      [cluster ?? name].flat().includes(name),
    );
    return { position, projectedThrough, rulesVersion, clusters: new Map(clusters) };
  }

  /** It never waits: whoever runs the engine in memory also decides when it folds. */
  projectedThrough(_position: string, _waitMs: number, cluster?: string | null): Promise<Projected> {
    return this.projected(cluster);
  }

  listed(cluster: string): Promise<Listed> {
    const rows = this.rows('deployments').filter((row) => row.cluster === cluster && !row.removed);
    return Promise.resolve({ ids: rows.map(({ id }) => id), position: this.committed.position });
  }

  recall(id: string, { revision, key }: OldRevision): Promise<Recalled> {
    const [state] = this.rows('deployment_states', id);
    const row = this.rows('revisions', id).find(
      ({ number }) => number === revision && state && !heldBy(state).has(number),
    );
    return Promise.resolve({
      version: state?.version ?? 0,
      revision: JSON.parse(row?.revision ?? 'null') as Revision | null,
      usedKey: this.rows('idempotency_keys', id).findLast((used) => used.key === key) ?? null,
    });
  }

  unfoldable(cluster: string): Promise<Set<string>> {
    return Promise.resolve(new Set(this.idsWhere((row) => row.cluster === cluster && row.unfoldable)));
  }

  due(now: Instant, { after, limit }: { after: string; limit: number }): Promise<string[]> {
    const ids = this.idsWhere(({ id, cluster, work_due, runtime_due }) => {
      const confirmedAt = this.rows('clusters', cluster)[0]?.confirmed_at ?? -Infinity;
      return id > after && ((work_due ?? Infinity) <= now || (runtime_due ?? Infinity) <= confirmedAt);
    });
    return Promise.resolve(ids.slice(0, limit));
  }

  withTimesAhead(now: Instant): Promise<string[]> {
    const ahead = (id: string): boolean => this.rows('status_history', id).some(({ at }) => at > now);
    return Promise.resolve(
      this.idsWhere((row) => (row.work_due ?? row.runtime_due) !== null || ahead(row.id)),
    );
  }

  private idsWhere(test: (row: Row<'deployment_states'>) => boolean): string[] {
    return this.rows('deployment_states')
      .filter(test)
      .map(({ id }) => id)
      .sort();
  }

  private edit(table: Table, row: AnyRow, change: (before?: AnyRow) => AnyRow | null): void {
    const parts = (KEY_COLUMNS.get(table) ?? []).map((column) => row[column]);
    const group = this.tables.get(table)?.get(parts[0]) ?? new Map<string, AnyRow>();
    this.tables.get(table)?.set(parts[0], group);
    const after = change(group.get(parts.join(' ')));
    if (after) group.set(parts.join(' '), after);
    else group.delete(parts.join(' '));
  }
}

const heldBy = (row: { held_revisions: string }): Set<number> =>
  new Set(row.held_revisions.slice(1, -1).split(',').map(Number));

/** A counter at zero is left out, so that the rows are the same wherever the batches ended. */
function added(amounts: AnyRow, before: AnyRow = {}): AnyRow | null {
  const sums = COUNTERS.map((name) => [name, Number(amounts[name]) + Number(before[name] ?? 0)] as const);
  return sums.some(([, sum]) => sum !== 0) ? { ...amounts, ...Object.fromEntries(sums) } : null;
}
