import type { MigrationInterface, QueryRunner } from 'typeorm';

export class Drivers1700000009900 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      ALTER TABLE read_models.tasks ADD COLUMN backup boolean NOT NULL DEFAULT false, ADD COLUMN kept_until bigint;
      CREATE INDEX ON read_models.tasks (kept_until) WHERE kept_until IS NOT NULL;
      CREATE TABLE read_models.driver_deployments (
        deployment_id text COLLATE "C" PRIMARY KEY,
        revision integer,
        runs_revision boolean NOT NULL,
        resource jsonb
      );
      CREATE TABLE drivers (
        name text COLLATE "C",
        version text COLLATE "C",
        digest text NOT NULL,
        description text NOT NULL,
        app_versions text[] NOT NULL,
        jobs text[] NOT NULL,
        parameter_schema text NOT NULL,
        files text NOT NULL,
        origin text,
        added_by text NOT NULL,
        added_at bigint NOT NULL,
        PRIMARY KEY (name, version)
      );
      CREATE TABLE environments (
        id text COLLATE "C" PRIMARY KEY,
        name text NOT NULL,
        parameters text NOT NULL,
        roll_back_on_failure boolean NOT NULL,
        created_at bigint NOT NULL,
        edits integer NOT NULL
      )`);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query(
      'DROP TABLE environments, drivers, read_models.driver_deployments; ALTER TABLE read_models.tasks DROP backup, DROP kept_until',
    );
  }
}
