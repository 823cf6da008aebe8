import type { MigrationInterface, QueryRunner } from 'typeorm';

/**
 * Times are epoch milliseconds. JSON that SQL never looks into is `text`, which is cheaper to write, and
 * `toast_tuple_target` keeps it from being compressed. Ids sort by byte, as they do in JavaScript.
 */
export class ReadModels1700000002000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE SCHEMA read_models;

      CREATE TABLE read_models.checkpoint (
        only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
        position text COLLATE "C",
        anchor jsonb,
        projected_through bigint NOT NULL DEFAULT 0,
        rules_version integer,
        writer bigint NOT NULL DEFAULT 0
      );
      INSERT INTO read_models.checkpoint DEFAULT VALUES;

      CREATE TABLE read_models.clusters (
        name text COLLATE "C" PRIMARY KEY,
        confirmed_at bigint,
        standing text NOT NULL
      );

      CREATE TABLE read_models.gaps (
        cluster text COLLATE "C",
        from_at bigint,
        event_id text COLLATE "C",
        to_at bigint NOT NULL,
        reason text NOT NULL,
        PRIMARY KEY (cluster, from_at, event_id)
      );

      CREATE TABLE read_models.deployment_states (
        id text COLLATE "C" PRIMARY KEY,
        cluster text COLLATE "C" NOT NULL,
        version integer NOT NULL,
        work_due bigint,
        runtime_due bigint,
        apply_target jsonb,
        state text NOT NULL
      ) WITH (toast_tuple_target = 8160, fillfactor = 80);
      CREATE INDEX ON read_models.deployment_states (work_due) WHERE work_due IS NOT NULL;
      CREATE INDEX ON read_models.deployment_states (cluster, runtime_due) WHERE runtime_due IS NOT NULL;
      CREATE INDEX ON read_models.deployment_states (cluster) WHERE apply_target IS NOT NULL;

      CREATE TABLE read_models.deployments (
        id text COLLATE "C" PRIMARY KEY,
        cluster text COLLATE "C" NOT NULL,
        namespace text COLLATE "C" NOT NULL,
        stack text COLLATE "C" NOT NULL,
        phase text COLLATE "C" NOT NULL,
        health text COLLATE "C" NOT NULL,
        removed boolean NOT NULL,
        needs_cluster boolean NOT NULL,
        pods_blind boolean NOT NULL,
        valid_until bigint,
        pods_ready integer NOT NULL,
        pods_total integer NOT NULL,
        conditions jsonb,
        template_revisions text NOT NULL,
        status text NOT NULL
      ) WITH (toast_tuple_target = 8160, fillfactor = 80);
      CREATE INDEX ON read_models.deployments (phase, id) WHERE NOT removed;
      CREATE INDEX ON read_models.deployments (namespace, id);
      CREATE INDEX ON read_models.deployments (stack, id);
      CREATE INDEX ON read_models.deployments (valid_until) WHERE valid_until IS NOT NULL;

      CREATE TABLE read_models.tallies (
        cluster text COLLATE "C",
        phase text COLLATE "C",
        health text COLLATE "C",
        needs_cluster boolean,
        deployments integer NOT NULL,
        pods_ready integer NOT NULL,
        pods_total integer NOT NULL,
        PRIMARY KEY (cluster, phase, health, needs_cluster)
      ) WITH (fillfactor = 30);

      CREATE TABLE read_models.pods (
        deployment_id text COLLATE "C",
        uid text COLLATE "C",
        name text COLLATE "C" NOT NULL,
        phase text NOT NULL,
        ready boolean,
        tracked text NOT NULL,
        PRIMARY KEY (deployment_id, uid)
      ) WITH (toast_tuple_target = 8160, fillfactor = 90);

      CREATE TABLE read_models.revisions (
        deployment_id text COLLATE "C",
        number integer,
        ended_at bigint,
        revision text NOT NULL,
        PRIMARY KEY (deployment_id, number)
      );
      CREATE INDEX ON read_models.revisions (ended_at) WHERE ended_at IS NOT NULL;

      CREATE TABLE read_models.work_items (
        deployment_id text COLLATE "C",
        slot integer,
        cluster text COLLATE "C" NOT NULL,
        revision integer NOT NULL,
        kind text NOT NULL,
        task text,
        attempt integer NOT NULL,
        queued_at bigint NOT NULL,
        available_at bigint NOT NULL,
        lease_holder text,
        lease_expires_at bigint,
        PRIMARY KEY (deployment_id, slot)
      );
      CREATE INDEX ON read_models.work_items (kind, queued_at);

      CREATE TABLE read_models.status_history (
        deployment_id text COLLATE "C",
        at bigint,
        version integer,
        step smallint,
        position text COLLATE "C" NOT NULL,
        rules_version integer NOT NULL,
        revision integer NOT NULL,
        phase text NOT NULL,
        health text NOT NULL,
        previous_phase text,
        previous_health text,
        transition boolean NOT NULL,
        cause text,
        status text NOT NULL,
        PRIMARY KEY (deployment_id, at, version, step)
      ) WITH (toast_tuple_target = 8160);
      CREATE INDEX ON read_models.status_history (deployment_id, at, version, step) WHERE transition;
      CREATE INDEX ON read_models.status_history (position, step);

      CREATE TABLE projector_lease (
        only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
        token bigint NOT NULL,
        holder text NOT NULL,
        expires_at timestamptz NOT NULL
      );

      CREATE SCHEMA audit;
      CREATE TABLE audit.checkpoint (
        only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
        position text COLLATE "C"
      );
      INSERT INTO audit.checkpoint DEFAULT VALUES;
      CREATE TABLE audit.events (
        position text COLLATE "C" PRIMARY KEY,
        id text COLLATE "C" NOT NULL,
        stream text COLLATE "C" NOT NULL,
        version integer NOT NULL,
        type text COLLATE "C" NOT NULL,
        recorded_at bigint NOT NULL,
        actor text COLLATE "C" NOT NULL,
        on_behalf_of text COLLATE "C",
        correlation_id text COLLATE "C" NOT NULL,
        cluster text COLLATE "C",
        deployment_id text COLLATE "C",
        revision integer,
        refused boolean NOT NULL
      );
      CREATE INDEX ON audit.events (id);
      CREATE INDEX ON audit.events (deployment_id, position);
      CREATE INDEX ON audit.events (cluster, position);
      CREATE INDEX ON audit.events (type, position);
      CREATE INDEX ON audit.events (actor, position);
      CREATE INDEX ON audit.events (on_behalf_of) WHERE on_behalf_of IS NOT NULL;
      CREATE INDEX ON audit.events (correlation_id);
      CREATE INDEX ON audit.events (recorded_at);
      CREATE INDEX ON audit.events (position) WHERE refused;
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP SCHEMA read_models, audit CASCADE; DROP TABLE projector_lease');
  }
}
