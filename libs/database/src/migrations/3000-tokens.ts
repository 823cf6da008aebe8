import type { MigrationInterface, QueryRunner } from 'typeorm';

export class Tokens1700000003000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE TABLE tokens (
        id text PRIMARY KEY,
        secret_hash text NOT NULL UNIQUE,
        name text NOT NULL,
        roles text[] NOT NULL,
        scopes text[] NOT NULL,
        created_at timestamptz NOT NULL,
        created_by text NOT NULL,
        expires_at timestamptz,
        revoked_at timestamptz
      )`);
    await runner.query('CREATE INDEX tokens_by_end ON tokens (least(expires_at, revoked_at))');
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP TABLE tokens');
  }
}
