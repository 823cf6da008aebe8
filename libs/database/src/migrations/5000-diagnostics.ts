import type { MigrationInterface, QueryRunner } from 'typeorm';

/** Times are epoch milliseconds. */
export class Diagnostics1700000005000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE TABLE diagnostics (
        id text COLLATE "C" PRIMARY KEY,
        deployment_id text COLLATE "C" NOT NULL,
        cluster text COLLATE "C" NOT NULL,
        revision integer NOT NULL,
        state text NOT NULL,
        automatic boolean NOT NULL,
        requested_by text NOT NULL,
        requested_at bigint NOT NULL,
        answer_by bigint NOT NULL,
        finished_at bigint,
        expires_at bigint NOT NULL,
        error text,
        bundle json
      );
      CREATE INDEX ON diagnostics (deployment_id, requested_at);
      CREATE INDEX ON diagnostics (cluster, requested_at) WHERE automatic;
      CREATE INDEX ON diagnostics (cluster, answer_by) WHERE finished_at IS NULL;
      CREATE INDEX ON diagnostics (expires_at);
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP TABLE diagnostics');
  }
}
