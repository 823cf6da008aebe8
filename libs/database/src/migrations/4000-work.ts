import type { MigrationInterface, QueryRunner } from 'typeorm';

export class Work1700000004000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE TABLE manifests (
        deployment_id text COLLATE "C" NOT NULL,
        hash text NOT NULL,
        content text NOT NULL,
        stored_at bigint NOT NULL,
        PRIMARY KEY (deployment_id, hash)
      )`);
    await runner.query(`
      CREATE TABLE workers (
        interest text PRIMARY KEY,
        kind text NOT NULL,
        scopes jsonb NOT NULL,
        within text,
        task text,
        alive_until bigint NOT NULL
      )`);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP TABLE workers, manifests');
  }
}
