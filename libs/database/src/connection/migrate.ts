import { type DataSource, MigrationExecutor } from 'typeorm';

/** Arbitrary, and the same in every release. */
const MIGRATION_LOCK = 4780_0001;
const FROZEN_MIGRATOR_TIMEOUT_MS = 60_000;

export async function hasPendingMigrations(orm: DataSource): Promise<boolean> {
  const [table] = await orm.query<{ found: boolean }[]>(
    `SELECT to_regclass('migrations') IS NOT NULL AS found`,
  );
  if (!table?.found) return true;
  const done = await orm.query<{ name: string }[]>('SELECT name FROM migrations');
  const names = new Set(done.map(({ name }) => name));
  return orm.migrations.some((migration) => !names.has(migration.name ?? migration.constructor.name));
}

/** Replicas take turns. The lock ends with the transaction, so it is safe through a transaction pooler. */
export async function migrate(orm: DataSource, { shared }: { shared: boolean }): Promise<void> {
  await orm.transaction('READ COMMITTED', async (manager) => {
    if (shared) {
      await manager.query(`SET LOCAL idle_in_transaction_session_timeout = ${FROZEN_MIGRATOR_TIMEOUT_MS}`);
      await manager.query('SELECT pg_advisory_xact_lock($1)', [MIGRATION_LOCK]);
    }
    await new MigrationExecutor(orm, manager.queryRunner).executePendingMigrations();
  });
}
