import type { MigrationInterface, QueryRunner } from 'typeorm';

/** A migration that changes one of the three tables must change its row type here too. */
const ROW_TYPES = `
  CREATE TYPE packed_event AS (
    position bigint, recorded_at bigint, occurred_at bigint, id uuid, version integer, schema_version smallint,
    ends_decision boolean, stream text COLLATE "C", type text, origin text, data text
  );
  CREATE TYPE packed_status AS (
    deployment_id text COLLATE "C", at bigint, version integer, step smallint, position text COLLATE "C",
    rules_version integer, revision integer, phase text, health text, previous_phase text, previous_health text,
    transition boolean, cause text, status text
  );
  CREATE TYPE audit.packed_entry AS (
    id bigint, correlation_id bigint, recorded_at bigint, version integer, position text COLLATE "C", revision integer,
    refused boolean, stream text COLLATE "C", type text COLLATE "C", actor text COLLATE "C",
    on_behalf_of text COLLATE "C", cluster text COLLATE "C", deployment_id text COLLATE "C"
  )`;

/** A server that was built without LZ4 uses its own compression. */
const packs = (table: string, position: string, row: string): string => `
  CREATE TABLE ${table} (
    first_position ${position} PRIMARY KEY,
    last_position ${position} NOT NULL UNIQUE,
    first_at bigint NOT NULL,
    last_at bigint NOT NULL,
    subjects jsonb NOT NULL,
    rows ${row}[] NOT NULL
  );
  CREATE INDEX ON ${table} USING gin (subjects) WITH (fastupdate = off);
  DO $$ BEGIN
    ALTER TABLE ${table} ALTER rows SET COMPRESSION lz4;
  EXCEPTION WHEN feature_not_supported THEN NULL;
  END $$`;

export class Packs1700000009970 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      ${ROW_TYPES};
      ${packs('packed_events', 'bigint', 'packed_event')};
      ${packs('read_models.packed_history', 'text COLLATE "C"', 'packed_status')};
      ${packs('audit.packed_events', 'text COLLATE "C"', 'audit.packed_entry')};
      ALTER TABLE audit.packed_events ADD bloom bit(8192) NOT NULL;
      ALTER TABLE audit.packed_events ALTER bloom SET STORAGE PLAIN`);
  }

  down(): Promise<void> {
    return Promise.reject(new Error('Packs hold events that are nowhere else. Restore a backup'));
  }
}
