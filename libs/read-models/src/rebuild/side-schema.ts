import { VERSION } from '#config/version';
import type { Database, Sql } from '#database/database';
import { CandorError } from '#domain/errors';
import type { Trim } from '#domain/events/trims';
import { RULES_VERSION } from '#domain/status/rules-version';
import { TABLE_NAMES } from '#engine/fold/rows';
import type { Checkpoint } from '#engine/read-models';
import { retry } from '#timing/retry';
import { LIVE_SCHEMA } from '../statuses/schema.js';

export const NEXT_SCHEMA = `${LIVE_SCHEMA}_next`;
export const CHECK_SCHEMA = `${LIVE_SCHEMA}_check`;
export const RETIRED_SCHEMA = `${LIVE_SCHEMA}_retired`;

/** Below PostgreSQL's deadlock timeout, so that it is never a reader that gives way. */
const DROP_LOCK_TIMEOUT_MS = 200;
const DROP_ATTEMPTS = 50;
const SCHEMA_LOCK = 4780_0002;

/** A half-built schema is resumed only by the release, and on the migrations and baselines, that began it. */
async function currentStamp(sql: Sql, trim: Trim | null): Promise<string> {
  const [migrations] = await sql.query<{ count: number }>('SELECT count(*) FROM migrations');
  return `Candor ${VERSION}, rules ${RULES_VERSION}, ${migrations?.count} migrations, trim ${trim?.number ?? 0}`;
}

export async function isResumable(sql: Sql, schema: string, trim: Trim | null): Promise<boolean> {
  const [found] = await sql.query<{ stamp: string | null }>(
    `SELECT obj_description(to_regnamespace($1), 'pg_namespace') AS stamp`,
    [schema],
  );
  return found?.stamp === (await currentStamp(sql, trim));
}

/** Empty tables like the live ones, in place of whatever the schema held. */
export async function createSideSchema(
  database: Database,
  schema: string,
  trim: Trim | null = null,
): Promise<void> {
  await database.transaction(async (sql) => {
    await lockSideSchemas(sql);
    const tables = await sql.query<{ name: string; options: string | null }>(
      `SELECT relname AS name, array_to_string(reloptions, ', ') AS options
       FROM pg_class WHERE relnamespace = to_regnamespace($1) AND relkind = 'r'`,
      [LIVE_SCHEMA],
    );
    const missing = ['checkpoint', 'packed_history', ...TABLE_NAMES].find(
      (wanted) => !tables.some(({ name }) => name === wanted),
    );
    if (missing) {
      throw new CandorError(
        'CONFLICT',
        `The table ${LIVE_SCHEMA}.${missing} was dropped, and a rebuild copies its shape. ` +
          'Restore it empty from a dump of this release, made with pg_dump --schema-only.',
      );
    }
    const copies = tables.map(
      ({ name, options }) =>
        `CREATE TABLE ${schema}.${name} (LIKE ${LIVE_SCHEMA}.${name} INCLUDING ALL) ${options ? `WITH (${options})` : ''};`,
    );
    await sql.query(`
      DROP SCHEMA IF EXISTS ${schema} CASCADE;
      CREATE SCHEMA ${schema};
      COMMENT ON SCHEMA ${schema} IS '${await currentStamp(sql, trim)}';
      ${copies.join('\n')}
      INSERT INTO ${schema}.checkpoint DEFAULT VALUES`);
  });
}

/** Lets no rebuild, verification, erasure or packing begin or switch before this transaction has ended. */
export async function lockSideSchemas(transaction: Sql): Promise<void> {
  await transaction.query('SELECT pg_advisory_xact_lock($1)', [SCHEMA_LOCK]);
}

/** Empty unless a rebuild or a verification is under way, or was cut short. It changes as they go on. */
export async function sideSchemaProgress(sql: Sql): Promise<string> {
  const found = await sql.query<{ progress: string }>(
    `SELECT concat(relid, ':', n_tup_upd) AS progress FROM pg_stat_user_tables
     WHERE schemaname IN ($1, $2) AND relname = 'checkpoint' ORDER BY 1`,
    [NEXT_SCHEMA, CHECK_SCHEMA],
  );
  return found.map(({ progress }) => progress).join();
}

/** Ends any rebuild or verification that is under way. */
export async function dropSideSchemas(transaction: Sql): Promise<void> {
  await lockSideSchemas(transaction);
  await transaction.query(`DROP SCHEMA IF EXISTS ${NEXT_SCHEMA}, ${CHECK_SCHEMA}, ${RETIRED_SCHEMA} CASCADE`);
}

/** A query that began before the switch may still read it. If one never ends, the next rebuild drops the schema. */
export async function dropSchema(database: Database, schema: string): Promise<void> {
  const drop = `SET LOCAL lock_timeout = ${DROP_LOCK_TIMEOUT_MS}; DROP SCHEMA IF EXISTS ${schema} CASCADE`;
  const isLocked = ({ cause }: Error): boolean => (cause as { code?: string } | undefined)?.code === '55P03';
  await retry(() => database.transaction((sql) => sql.query(drop)), {
    retries: DROP_ATTEMPTS,
    maxTimeout: DROP_LOCK_TIMEOUT_MS,
    shouldRetry: ({ error }) => isLocked(error),
  }).catch((error: Error) => isLocked(error) || Promise.reject(error));
}

export const hasOtherRules = (checkpoint: Checkpoint | null): boolean =>
  (checkpoint?.rulesVersion ?? RULES_VERSION) !== RULES_VERSION;
