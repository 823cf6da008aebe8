import type { MigrationInterface, QueryRunner } from 'typeorm';

/**
 * What users were told under earlier rules. No replay can bring it back, so it lives outside the read models.
 * A migration that changes `read_models.status_history` must change `told_history` too.
 */
export class ToldHistory1700000002500 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE TABLE told_history (
        LIKE read_models.status_history,
        PRIMARY KEY (deployment_id, at, version, step)
      );
      CREATE TABLE told_through (
        deployment_id text COLLATE "C",
        version integer,
        until_at bigint,
        PRIMARY KEY (deployment_id, version, until_at)
      )`);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP TABLE told_history, told_through');
  }
}
