import type { Actor } from '#domain/events/envelope';
import type { Instant } from '#domain/time';

/** What `status_history.cause` holds for a transition. */
export interface Cause {
  actor: Actor;
  eventIds: string[];
  task?: { name: string; state: string };
}

type Value<Type> = Type extends `${infer Base}?`
  ? Value<Base> | null
  : Type extends 'boolean'
    ? boolean
    : Type extends 'integer' | 'smallint' | 'bigint'
      ? number
      : string;

/** The first `key` columns are the primary key. A question mark allows null. */
export const TABLES = {
  clusters: { key: 1, columns: { name: 'text', confirmed_at: 'bigint?', standing: 'document' } },
  gaps: {
    key: 3,
    columns: { cluster: 'text', from_at: 'bigint', event_id: 'text', to_at: 'bigint', reason: 'text' },
  },
  deployment_states: {
    key: 1,
    columns: {
      id: 'text',
      cluster: 'text',
      version: 'integer',
      work_due: 'bigint?',
      runtime_due: 'bigint?',
      apply_target: 'jsonb?',
      unfoldable: 'boolean',
      held_revisions: 'text',
      state: 'document',
    },
  },
  deployments: {
    key: 1,
    columns: {
      id: 'text',
      cluster: 'text',
      namespace: 'text',
      stack: 'text',
      kind: 'text?',
      phase: 'text',
      health: 'text',
      removed: 'boolean',
      needs_cluster: 'boolean',
      should_serve: 'boolean',
      pods_blind: 'boolean',
      valid_until: 'bigint?',
      pods_ready: 'integer',
      pods_total: 'integer',
      conditions: 'jsonb?',
      template_revisions: 'document',
      status: 'document',
    },
  },
  names: {
    key: 1,
    columns: {
      deployment_id: 'text',
      cluster: 'text',
      namespace: 'text',
      stack: 'text',
      removed: 'boolean',
      searched: 'text',
    },
  },
  tallies: {
    key: 4,
    columns: {
      cluster: 'text',
      phase: 'text',
      health: 'text',
      needs_cluster: 'boolean',
      deployments: 'integer',
      should_serve: 'integer',
      pods_ready: 'integer',
      pods_total: 'integer',
    },
  },
  pods: {
    key: 2,
    columns: {
      deployment_id: 'text',
      uid: 'text',
      name: 'text',
      phase: 'text',
      ready: 'boolean?',
      node: 'text?',
      tracked: 'document',
    },
  },
  revisions: {
    key: 2,
    columns: {
      deployment_id: 'text',
      number: 'integer',
      changed_at: 'bigint',
      ended_at: 'bigint?',
      release: 'text?',
      rollback: 'boolean',
      marks: 'text',
      revision: 'document',
    },
  },
  changes: {
    key: 3,
    columns: {
      deployment_id: 'text',
      version: 'integer',
      step: 'integer',
      at: 'bigint',
      revision: 'integer',
      change: 'document',
    },
  },
  idempotency_keys: {
    key: 3,
    columns: {
      deployment_id: 'text',
      key: 'text',
      version: 'integer',
      fingerprint: 'text',
      revision: 'integer',
    },
  },
  tasks: {
    key: 2,
    columns: {
      deployment_id: 'text',
      id: 'integer',
      ended_version: 'integer?',
      backup: 'boolean',
      kept_until: 'bigint?',
      task: 'document',
    },
  },
  driver_deployments: {
    key: 1,
    columns: { deployment_id: 'text', revision: 'integer?', runs_revision: 'boolean', resource: 'jsonb?' },
  },
  baselines: {
    key: 1,
    columns: {
      stream: 'text',
      deployment_id: 'text?',
      trim: 'integer',
      version: 'integer',
      before: 'bigint',
      figures: 'jsonb?',
    },
  },
  serving: { key: 2, columns: { deployment_id: 'text', version: 'integer', at: 'bigint', serving: 'text' } },
  incident_members: {
    key: 3,
    columns: {
      incident_id: 'text',
      deployment_id: 'text',
      position: 'text',
      stack: 'text',
      team: 'text',
      started_at: 'bigint',
      ended_at: 'bigint?',
      outcome: 'text?',
      member: 'document',
    },
  },
  work_items: {
    key: 2,
    columns: {
      deployment_id: 'text',
      slot: 'integer',
      cluster: 'text',
      revision: 'integer',
      kind: 'text',
      task: 'text?',
      attempt: 'integer',
      queued_at: 'bigint',
      available_at: 'bigint',
      lease_holder: 'text?',
      lease_expires_at: 'bigint?',
    },
  },
  status_history: {
    key: 4,
    columns: {
      deployment_id: 'text',
      at: 'bigint',
      version: 'integer',
      step: 'smallint',
      position: 'text',
      rules_version: 'integer',
      revision: 'integer',
      phase: 'text',
      health: 'text',
      previous_phase: 'text?',
      previous_health: 'text?',
      transition: 'boolean',
      cause: 'text?',
      status: 'document',
    },
  },
} as const;

export type Table = keyof typeof TABLES;
export const TABLE_NAMES = Object.keys(TABLES) as Table[];

type ColumnsOf<T extends Table> = (typeof TABLES)[T]['columns'];
export type Row<T extends Table> = { -readonly [Column in keyof ColumnsOf<T>]: Value<ColumnsOf<T>[Column]> };

export const keyColumnsOf = (table: Table): string[] =>
  Object.keys(TABLES[table].columns).slice(0, TABLES[table].key);

type Rows = { [T in Table]: Row<T>[] };

/** What a batch of events does to the read models. Rows of `tallies` are amounts to add. */
export interface Changes {
  /** Rows that are known to be new, which are cheaper to write. */
  inserted: Rows;
  upserted: Rows;
  deleted: {
    pods: Pick<Row<'pods'>, 'deployment_id' | 'uid'>[];
    work_items: Pick<Row<'work_items'>, 'deployment_id' | 'slot'>[];
  };
  /** Where the clock was set back: the instant past which no earlier row may reach, by cluster and by deployment. */
  cutBack: { gaps: Map<string, Instant>; status_history: Map<string, Instant> };
}

export function noChanges(): Changes {
  const noRows = (): Rows => Object.fromEntries(TABLE_NAMES.map((table) => [table, []])) as unknown as Rows;
  return {
    inserted: noRows(),
    upserted: noRows(),
    deleted: { pods: [], work_items: [] },
    cutBack: { gaps: new Map(), status_history: new Map() },
  };
}

/** Rows that were written on a wrong clock must not stand in the future, after the rows that followed them. */
export function cutHistoryBack({ inserted, cutBack }: Changes, id: string, at: Instant): void {
  for (const row of inserted.status_history) if (row.deployment_id === id) row.at = Math.min(row.at, at);
  cutBack.status_history.set(id, Math.min(at, cutBack.status_history.get(id) ?? at));
}

export function cutGapsBack({ inserted, cutBack }: Changes, cluster: string, at: Instant): void {
  for (const row of inserted.gaps) {
    if (row.cluster === cluster && row.to_at > at) row.to_at = Math.max(row.from_at, at);
  }
  cutBack.gaps.set(cluster, Math.min(at, cutBack.gaps.get(cluster) ?? at));
}
