import type { MigrationInterface, QueryRunner } from 'typeorm';

export class Webhooks1700000006000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE TABLE webhooks (
        id text PRIMARY KEY,
        name text NOT NULL UNIQUE,
        url text NOT NULL,
        secret text NOT NULL,
        format text NOT NULL,
        scopes text[] NOT NULL,
        stack text,
        phases text[] NOT NULL,
        health text[] NOT NULL,
        grace_seconds integer NOT NULL,
        created_at bigint NOT NULL
      );

      CREATE TABLE webhook_cursor (
        only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
        position text COLLATE "C" NOT NULL,
        step integer NOT NULL,
        writer bigint NOT NULL
      );

      CREATE TABLE webhook_subjects (
        webhook_id text REFERENCES webhooks ON DELETE CASCADE,
        subject text COLLATE "C",
        due_at bigint,
        conversation text NOT NULL,
        PRIMARY KEY (subject, webhook_id)
      );
      CREATE INDEX ON webhook_subjects (due_at) WHERE due_at IS NOT NULL;

      CREATE TABLE webhook_deliveries (
        id text COLLATE "C" PRIMARY KEY,
        webhook_id text NOT NULL REFERENCES webhooks ON DELETE CASCADE,
        notification_id text NOT NULL,
        type text NOT NULL,
        subject text COLLATE "C" NOT NULL,
        body text NOT NULL,
        state text NOT NULL,
        attempts integer NOT NULL DEFAULT 0,
        occurred_at bigint NOT NULL,
        created_at bigint NOT NULL,
        last_attempt_at bigint,
        next_attempt_at bigint,
        last_status_code integer,
        last_error text,
        UNIQUE (webhook_id, notification_id)
      );
      CREATE INDEX ON webhook_deliveries (created_at, id);
      CREATE INDEX ON webhook_deliveries (webhook_id, next_attempt_at) WHERE state = 'PENDING';
      CREATE INDEX ON webhook_deliveries (webhook_id, subject, occurred_at) WHERE state = 'PENDING';
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP TABLE webhook_deliveries, webhook_subjects, webhook_cursor, webhooks');
  }
}
