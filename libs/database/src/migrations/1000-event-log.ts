import type { MigrationInterface, QueryRunner } from 'typeorm';

/** Fixed-width columns come first, widest first, so that rows carry no padding. */
const TABLES = `
  CREATE TABLE events (
    position bigint PRIMARY KEY,
    recorded_at bigint NOT NULL,
    occurred_at bigint NOT NULL,
    id uuid NOT NULL,
    version integer NOT NULL,
    schema_version smallint NOT NULL,
    ends_decision boolean NOT NULL,
    stream text COLLATE "C" NOT NULL,
    type text NOT NULL,
    origin text NOT NULL,
    data text NOT NULL,
    UNIQUE (stream, version)
  );
  CREATE TABLE log_head (
    single boolean PRIMARY KEY DEFAULT true CHECK (single),
    position bigint NOT NULL
  ) WITH (fillfactor = 10);
  INSERT INTO log_head (position) VALUES (0)`;

/**
 * Writes rows after a given position. Rows are lines and fields are tab-separated: JSON holds neither
 * character raw, so nothing needs escaping on either side.
 */
const INSERT_EVENTS = `
  CREATE FUNCTION insert_events(head bigint, lines text, skipped_streams text[]) RETURNS bigint
  LANGUAGE plpgsql SET plan_cache_mode = force_generic_plan AS $$
  DECLARE
    inserted bigint;
  BEGIN
    INSERT INTO events (position, stream, version, id, type, schema_version,
                        recorded_at, occurred_at, ends_decision, origin, data)
    SELECT head + row_number() OVER (), f[1], f[2]::integer, f[3]::uuid, f[4], f[5]::smallint,
           f[6]::bigint, f[7]::bigint, f[8]::boolean, f[9], f[10]
    FROM (SELECT string_to_array(line, E'\\t') AS f FROM string_to_table(lines, E'\\n') AS line OFFSET 0) AS fields
    WHERE f[1] <> ALL (skipped_streams);
    GET DIAGNOSTICS inserted = ROW_COUNT;
    IF inserted > 0 THEN
      UPDATE log_head SET position = head + inserted;
    END IF;
    RETURN inserted;
  END $$`;

/**
 * A whole group commit in one statement: the counter row is locked and freed without waiting for the
 * client, so a frozen client cannot hold it. Versions are read after the lock, and so are current.
 */
const APPEND_EVENTS = `
  CREATE FUNCTION append_events(streams text[], versions integer[], lines text, sender text,
                                OUT head bigint, OUT refused text[])
  LANGUAGE plpgsql
  SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET jit = off SET lock_timeout = '10s' AS $$
  BEGIN
    SELECT position INTO STRICT head FROM log_head FOR UPDATE;
    refused := ARRAY(
      SELECT wanted.stream FROM unnest(streams, versions) AS wanted (stream, version)
      WHERE wanted.version <> coalesce(
        (SELECT version FROM events WHERE stream = wanted.stream ORDER BY version DESC LIMIT 1), 0));
    IF insert_events(head, lines, refused) > 0 THEN
      PERFORM pg_notify('appended', sender);
    END IF;
  END $$`;

export class EventLog1700000001000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    for (const statement of [TABLES, INSERT_EVENTS, APPEND_EVENTS]) await runner.query(statement);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP FUNCTION append_events, insert_events; DROP TABLE log_head, events');
  }
}
