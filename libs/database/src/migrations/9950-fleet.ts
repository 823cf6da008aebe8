import type { MigrationInterface, QueryRunner } from 'typeorm';

/** Without `pg_trgm`, or the right to create it, a search reads all of `names`. */
export class Fleet1700000009950 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE TABLE read_models.names (
        deployment_id text COLLATE "C" PRIMARY KEY,
        cluster text COLLATE "C" NOT NULL,
        namespace text COLLATE "C" NOT NULL,
        stack text COLLATE "C" NOT NULL,
        removed boolean NOT NULL,
        searched text COLLATE "C" NOT NULL
      );
      CREATE INDEX ON read_models.names (stack) WHERE NOT removed;
      CREATE INDEX ON read_models.names (namespace);
      CREATE INDEX deployments_unwell ON read_models.deployments (id)
        WHERE NOT removed AND (health <> 'HEALTHY' OR phase NOT IN ('RUNNING', 'SUCCEEDED'));
      DO $$ BEGIN
        CREATE EXTENSION IF NOT EXISTS pg_trgm;
        CREATE INDEX ON read_models.names USING gin (searched gin_trgm_ops) WITH (gin_pending_list_limit = 1024);
      EXCEPTION WHEN feature_not_supported OR undefined_file OR undefined_object OR insufficient_privilege THEN NULL;
      END $$`);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP TABLE read_models.names; DROP INDEX IF EXISTS read_models.deployments_unwell');
  }
}
