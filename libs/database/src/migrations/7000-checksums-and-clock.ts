import type { MigrationInterface, QueryRunner } from 'typeorm';

export class ChecksumsAndClock1700000007000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      ALTER TABLE read_models.deployment_states ADD COLUMN unfoldable boolean NOT NULL DEFAULT false;
      CREATE INDEX ON read_models.deployment_states (cluster) WHERE unfoldable;
      CREATE TABLE clock_steps (from_at bigint NOT NULL, to_at bigint NOT NULL)`);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query(
      'DROP TABLE clock_steps; ALTER TABLE read_models.deployment_states DROP COLUMN unfoldable',
    );
  }
}
