import { Query, QueryHandler, type IQueryHandler } from '@nestjs/cqrs';
import { Database } from '#database/database';
import type { Scopes } from '#domain/access/principal';
import { adviceOnSilence } from '#domain/incidents/incident';
import { summarizeChange, summarizeRelease } from '#domain/revisions/change';
import { Engine } from '#engine/engine';
import {
  readChangeList,
  readTimeline,
  type StoredChange,
  type TimelineEntry,
  type TimelineKey,
} from '#read-models/on-call/timelines';
import { decodeCursor, page, pageSize, type Page } from '../graphql/paging.js';
import type * as Schema from '../graphql/schema.generated.js';
import { showRevision } from '../history/list-revisions.query.js';
import { requireKept } from '../retention/require-kept.js';
import { requireRebuilt } from '../statuses/require-rebuilt.js';

function pageOf({ first, after }: Schema.QueryChangesArgs): {
  size: number;
  before: TimelineKey | null;
  limit: number;
} {
  const size = pageSize(first);
  return {
    size,
    limit: size + 1,
    before: after ? decodeCursor(after, ['number', 'string', 'number', 'number']) : null,
  };
}

export class ListChanges extends Query<Page<Schema.Change>> {
  constructor(
    readonly args: Schema.QueryChangesArgs,
    readonly scopes: Scopes,
  ) {
    super();
  }
}

@QueryHandler(ListChanges)
export class ListChangesHandler implements IQueryHandler<ListChanges> {
  constructor(
    private readonly database: Database,
    private readonly engine: Engine,
  ) {}

  async execute({ args, scopes }: ListChanges): Promise<Page<Schema.Change>> {
    const wanted = pageOf(args);
    await requireKept(this.engine.log, 'filter.to', args.filter?.to);
    await requireRebuilt(this.engine);
    const stored = await readChangeList(this.database, args.filter ?? {}, scopes, wanted);
    return page(
      stored.map((each) => ({ key: each.key, ...describeChange(each) })),
      wanted.size,
      ({ key }) => key,
    );
  }
}

function describeChange(stored: StoredChange): Schema.Change {
  const {
    key: [at, deploymentId],
    revision,
  } = stored;
  if ('change' in stored)
    return {
      at,
      deploymentId,
      revision,
      ...stored.change,
      summary: summarizeChange(stored.change, revision),
    };
  const { origin, actor, source, why, changeCause, images, chart, changedFields, manager } = showRevision(
    stored.release,
  );
  return {
    at,
    deploymentId,
    revision,
    kind: 'RELEASE',
    summary: summarizeRelease(stored.release),
    actor: origin === 'DECLARED' ? actor : null,
    source,
    why: why ?? changeCause,
    images,
    chart,
    fields: changedFields,
    manager,
  };
}

export class GetTimeline extends Query<Page<Schema.TimelineEntry>> {
  constructor(
    readonly args: Schema.QueryTimelineArgs,
    readonly scopes: Scopes,
  ) {
    super();
  }
}

@QueryHandler(GetTimeline)
export class GetTimelineHandler implements IQueryHandler<GetTimeline> {
  constructor(
    private readonly database: Database,
    private readonly engine: Engine,
  ) {}

  async execute({ args, scopes }: GetTimeline): Promise<Page<Schema.TimelineEntry>> {
    const wanted = pageOf(args);
    await requireKept(this.engine.log, 'filter.to', args.filter?.to);
    const entries = await readTimeline(
      this.database,
      { filter: args.filter ?? {}, scopes, ages: await this.engine.readAges() },
      wanted,
    );
    return page(
      entries.map((entry) => ({ key: entry.key, ...describeEntry(entry) })),
      wanted.size,
      ({ key }) => key,
    );
  }
}

function describeEntry(entry: TimelineEntry): Schema.TimelineEntry {
  const [at, subject] = entry.key;
  if ('status' in entry) {
    const {
      status: { desiredRevision: revision, phase, health, reason, message, removed },
      cause: { actor, task },
    } = entry;
    return {
      at,
      subject,
      revision,
      phase,
      health,
      reason,
      removed,
      actor,
      message: task ? `Task ${task.name}: ${task.state.toLowerCase()}` : message,
    };
  }
  if (!entry.begins) return { at, subject, removed: false, message: 'The silence has ended.' };
  const { reason } = entry.silence;
  return {
    at,
    subject,
    removed: false,
    phase: 'UNKNOWN',
    health: 'UNKNOWN',
    reason,
    message: adviceOnSilence(reason).message,
  };
}
