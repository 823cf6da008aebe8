import { randomUUID } from 'node:crypto';
import { SETTINGS } from '#config/schema';
import { DEFAULT_DEADLINES } from '#domain/catalogue/deadlines';
import { decideReport } from '#domain/deployment/decide/report';
import { decideSweep } from '#domain/deployment/decide/sweep';
import { evolve } from '#domain/deployment/evolve';
import { emptyDeployment } from '#domain/deployment/state';
import { deploymentStream } from '#domain/events/streams';
import { DAY_MS, MINUTE_MS } from '#domain/time';
import { StatusFold } from '#engine/fold/status-fold';
import { registerAgent } from '#engine/ingest/register-agent';
import { encodeEvent } from '#events/codec/event-codec';
import { toLine } from '#events/postgres/event-rows';
import { engineOn } from '#host/store.module';
import { addToIndex, indexedThrough } from '#read-models/audit/event-index';
import { packOld } from '#retention/pack-old';
import { trimOnce } from '#retention/trim';

const CLUSTER = 'prod';
const AGENT = { kind: 'AGENT', name: `agent-${CLUSTER}` };
const SWEEPER = { kind: 'SWEEPER', name: 'sweeper' };
const PAGE_EVENTS = 2000;

/** Candor's own deciders, fold, audit index, packing and retention on a clock of ours. A day's events are written at once, in order of time. */
export class SimulatedServer {
  now = Date.UTC(2030, 0, 1);
  signal = new AbortController().signal;
  #states = new Map();
  #events = [];
  #sequence = 0;

  static async open(store) {
    const server = Object.assign(new SimulatedServer(), store);
    const clock = { now: () => server.now, checkedNow: async () => server.now, skippedMs: () => 0 };
    const engine = engineOn(store, { staleAfterMs: 1000 * DAY_MS, deadlines: DEFAULT_DEADLINES }, clock);
    const { readModels: target } = engine;
    const fold = await StatusFold.open({
      target,
      log: store.log,
      checkpoint: await target.checkpoint(),
      clock,
    });
    // No projector runs beside a trim, so one that waits for it makes it catch up.
    const readAgesThrough = engine.readAgesThrough.bind(engine);
    engine.readAgesThrough = (...args) => server.#project().then(() => readAgesThrough(...args));
    const agent = { clusterUid: CLUSTER, agentVersion: 'bench', kubernetesVersion: null, recording: false };
    await registerAgent(engine, { cluster: CLUSTER, agent }, { actor: AGENT });
    return Object.assign(server, { engine, fold });
  }

  /** Takes one deployment's `{at, report}`, in order. */
  observe(steps) {
    let state;
    for (const { at, report } of steps) {
      const id = `${CLUSTER}/${report.namespace}/${report.name}`;
      this.#states.set(id, (state = this.#states.get(id) ?? emptyDeployment(id)));
      this.#sweep(state, at);
      const context = {
        epoch: 1,
        sequence: ++this.#sequence,
        snapshot: false,
        now: at,
        deadlines: DEFAULT_DEADLINES,
      };
      this.#record(state, decideReport(state, report, context), at, AGENT);
    }
    this.#sweep(state, Math.min(state.lastRecordedAt + MINUTE_MS, this.now + DAY_MS));
  }

  async endDay() {
    const events = this.#events.splice(0).sort((a, b) => a.recordedAt - b.recordedAt);
    const lines = events.map((event) => toLine(event.stream, event.version, encodeEvent(event)));
    await this.database.query(`SELECT insert_events((SELECT position FROM log_head), $1, '{}')`, [
      lines.join('\n'),
    ]);
    this.now += DAY_MS;
    await this.#project();
    await packOld(this, this.now - SETTINGS.retention.packAfterMs.read({}));
  }

  async trim(keepMs) {
    while ((await trimOnce(this, this.now - keepMs)) !== 'IDLE');
  }

  #sweep(state, until) {
    for (let due; (due = state.runtimeDeadline ?? Infinity) < until;)
      this.#record(
        state,
        decideSweep(state, { now: due, confirmedAt: due, workersAlive: () => false }),
        due,
        SWEEPER,
      );
  }

  #record(state, facts, at, actor) {
    const common = {
      stream: deploymentStream(state.id),
      recordedAt: at,
      occurredAt: at,
      actor,
      correlationId: randomUUID(),
    };
    for (const [index, fact] of facts.entries()) {
      const event = {
        ...fact,
        ...common,
        id: randomUUID(),
        version: state.version + 1,
        endsDecision: index === facts.length - 1,
      };
      evolve(state, event);
      this.#events.push(event);
    }
  }

  async #project() {
    await this.fold.catchUp();
    for (let full = true; full;) {
      const from = await indexedThrough(this.database);
      const events = await this.log.readAll(from, PAGE_EVENTS);
      await addToIndex(this.database, from, events);
      full = events.length === PAGE_EVENTS;
    }
  }
}
