import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Position, RecordedEvent } from '#domain/events/envelope';
import { clusterStream, deploymentStream, parseStream, systemStream } from '#domain/events/streams';
import type { Trim, WrittenTrim } from '#domain/events/trims';
import { FIGURES_KEPT_MS } from '#domain/service-report/past-figures';
import type { Records } from '#domain/service-report/service-report';
import { RULES_VERSION } from '#domain/status/rules-version';
import type { EventLog } from '#events/event-log';
import { Folder } from '../fold/folder.js';
import type { Row } from '../fold/rows.js';
import { parseMember } from '../fold/saved-rows.js';
import { MemoryReadModels } from '../memory/memory-read-models.js';
import { readBaselines, type Baseline } from './baseline.js';
import { deploymentBaseline } from './deployment-baseline.js';
import { RESTART, TRIMMED, withoutDropped } from './restarts.js';

const PAGE_EVENTS = 1000;
const STALLS = systemStream('projector');

/** Folds in memory what one trim takes, from the baselines of the trims before it. */
export class PastFold {
  private readonly models = new MemoryReadModels();
  private readonly folder = new Folder({
    projectedClusters: new Map(),
    load: (ids) => this.models.load(ids),
    onUnfoldable: () => undefined,
  });
  /** By stream: how far it is folded. */
  private readonly versions = new Map<string, number>();
  private readonly changed = new Set<string>();
  /** By deployment. A trim can take far more statuses than fit in memory. */
  private readonly lastStatuses = new Map<string, Row<'status_history'>[]>();

  constructor(
    private readonly log: EventLog,
    private readonly previous: WrittenTrim | null,
    /** By stream, its baseline's version. After an import the fold passes every stream, and must not load them all. */
    private readonly covered = new Map<string, number>(),
  ) {}

  /** `related` count even with no new event: clusters, and deployments with a backup that expires or an incident that can grow. */
  async foldThrough(through: Position, related: string[], signal?: AbortSignal): Promise<void> {
    await this.restore([STALLS, ...related]);
    const hide = withoutDropped(this.log);
    for (let after = this.previous?.through ?? null; (after ?? '') < through; await nextTurn()) {
      signal?.throwIfAborted();
      const page = await this.log.readAll(after, PAGE_EVENTS);
      after = page.length < PAGE_EVENTS ? through : (page.at(-1)?.position ?? through);
      const events = (await hide(page)).filter(
        ({ position, type, stream, version }) =>
          position <= through &&
          version > (this.covered.get(stream) ?? 0) &&
          type !== TRIMMED &&
          parseStream(stream).kind !== 'baseline',
      );
      await this.restore(events.map(({ stream }) => stream));
      for (const [stream, [first]] of Map.groupBy(events, (event) => event.stream))
        await this.foldMissed(stream, first?.version ?? 0);
      await this.fold(events.filter(({ stream, version }) => version > (this.versions.get(stream) ?? 0)));
    }
  }

  /** Of each stream that has changed. `gaps` are those of the whole trimmed time, even if they ended later. */
  async *baselines(trim: Trim, gaps: Records['gaps']): AsyncGenerator<[stream: string, Baseline]> {
    const clusters = [...this.folder.projectedClusters.keys()].map(clusterStream);
    const members = Map.groupBy(
      this.models.rows('incident_members').map(parseMember),
      ({ deploymentId }) => deploymentId,
    );
    const withExpiredBackups = this.models
      .rows('tasks')
      .flatMap(({ deployment_id, kept_until }) =>
        (kept_until ?? Infinity) <= trim.before ? deploymentStream(deployment_id) : [],
      );
    for (const stream of new Set([...this.changed, ...clusters, ...withExpiredBackups])) {
      const { kind, subject } = parseStream(stream);
      const { number, before } = trim;
      const baseline: Baseline = {
        number,
        before,
        version: this.versions.get(stream) ?? 0,
        rulesVersion: RULES_VERSION,
      };
      if (kind === 'deployment') {
        const history = this.lastStatuses.get(subject) ?? [];
        baseline.deployment = await deploymentBaseline(this.models, subject, {
          before,
          history,
          gaps,
          members: (members.get(subject) ?? []).sort((a, b) => (a.position < b.position ? -1 : 1)),
        });
        // A release that can fold it needs its events.
        if (!baseline.deployment || baseline.deployment.saved.erased) continue;
      } else if (kind === 'cluster' || stream === STALLS) {
        const cluster = kind === 'cluster' ? subject : '';
        baseline.cluster = this.folder.projectedClusters.get(cluster);
        if (kind === 'cluster' && !baseline.cluster) continue;
        baseline.gaps = this.models
          .rows('gaps', cluster)
          .filter(({ to_at }) => to_at > before - FIGURES_KEPT_MS);
      }
      if (baseline.version > 0) yield [stream, baseline];
    }
  }

  private async restore(streams: string[]): Promise<void> {
    const unknown = new Set(streams.filter((stream) => !this.versions.has(stream)));
    for (const stream of unknown) this.versions.set(stream, 0);
    if (!this.previous) return;
    const baselines = await readBaselines(this.log, unknown, this.previous.number);
    await this.fold(
      [...baselines].map(
        ([stream, data]) => ({ stream, version: data.version, type: RESTART, data }) as RecordedEvent,
      ),
    );
  }

  /** Earlier trims have passed over a stream that could not be folded then. */
  private async foldMissed(stream: string, next: number): Promise<void> {
    while (parseStream(stream).kind === 'deployment') {
      const afterVersion = this.versions.get(stream) ?? 0;
      const page =
        afterVersion + 1 < next ? await this.log.readStream({ stream, afterVersion }, PAGE_EVENTS) : [];
      const missed = page.filter(({ version }) => version < next);
      if (missed.length === 0) return;
      await this.fold(missed);
    }
  }

  private async fold(events: RecordedEvent[]): Promise<void> {
    for (const { stream, version, type } of events) {
      this.versions.set(stream, version);
      if (type !== RESTART) this.changed.add(stream);
    }
    const changes = await this.folder.fold(events);
    for (const [id, at] of changes.cutBack.status_history)
      for (const row of this.lastStatuses.get(id) ?? []) row.at = Math.min(row.at, at);
    for (const row of changes.inserted.status_history.splice(0)) {
      const [first] = this.lastStatuses.get(row.deployment_id) ?? [];
      this.lastStatuses.set(row.deployment_id, row.transition || !first ? [row] : [first, row]);
    }
    changes.inserted.changes = [];
    this.models.apply(changes);
  }
}
