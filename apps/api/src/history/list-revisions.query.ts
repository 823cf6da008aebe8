import { Query, QueryHandler, type IQueryHandler } from '@nestjs/cqrs';
import { Database } from '#database/database';
import type { Scopes } from '#domain/access/principal';
import type { Step } from '#domain/catalogue/vocabulary';
import { jobsOf, type DriverContent, type DriverJob } from '#domain/drivers/driver-content';
import { pastRetention } from '#domain/events/trims';
import type { Revision } from '#domain/revisions/revision';
import { stageDurations, type StageDuration } from '#domain/revisions/stage-durations';
import { readWrittenTrim } from '#engine/baselines/baseline';
import { Engine } from '#engine/engine';
import { isTrimmedRevision } from '#read-models/statuses/baselines';
import { countRevisions, latestEndedRevisions, pageRevisions } from '#read-models/statuses/revisions';
import { connection, decodeCursor, pageSize, type Connection } from '../graphql/paging.js';
import type { QueryRevisionArgs, QueryRevisionsArgs } from '../graphql/schema.generated.js';

const SAMPLED_REVISIONS = 1000;

export type ShownRevision = Omit<Revision, 'automaticRollback' | 'driver'> & {
  driver?: Omit<DriverContent, 'jobs'> & { jobs: DriverJob[] };
  steps: Step[];
  automaticRollback: boolean;
};

export function showRevision(revision: Revision): ShownRevision {
  return {
    ...revision,
    steps: revision.steps ?? [],
    driver: revision.driver && {
      ...revision.driver,
      artifact: revision.artifact ?? revision.driver.artifact,
      jobs: jobsOf(revision.driver),
    },
    automaticRollback: revision.automaticRollback ?? false,
    images: [...revision.images, ...(revision.otherImages ?? [])],
  };
}

export class ListRevisions extends Query<Connection<ShownRevision>> {
  constructor(readonly args: QueryRevisionsArgs) {
    super();
  }
}

@QueryHandler(ListRevisions)
export class ListRevisionsHandler implements IQueryHandler<ListRevisions> {
  constructor(private readonly database: Database) {}

  async execute({ args: { deploymentId, first, after } }: ListRevisions): Promise<Connection<ShownRevision>> {
    const { database } = this;
    const size = pageSize(first);
    const [below] = after ? decodeCursor(after, ['number']) : [Number.MAX_SAFE_INTEGER];
    const revisions = await pageRevisions(database, deploymentId, below - 1, size + 1);
    return connection(
      revisions.map(showRevision),
      size,
      ({ number }) => [number],
      () => countRevisions(database, deploymentId),
    );
  }
}

export class GetRevision extends Query<ShownRevision | null> {
  constructor(readonly args: QueryRevisionArgs) {
    super();
  }
}

@QueryHandler(GetRevision)
export class GetRevisionHandler implements IQueryHandler<GetRevision> {
  constructor(
    private readonly database: Database,
    private readonly engine: Engine,
  ) {}

  async execute({ args: { deploymentId, number } }: GetRevision): Promise<ShownRevision | null> {
    const [revision] = await pageRevisions(this.database, deploymentId, number, 1);
    if (revision?.number === number) return showRevision(revision);
    const trim = await readWrittenTrim(this.engine.log);
    if (trim && number > 0 && (await isTrimmedRevision(this.database, deploymentId, number)))
      throw pastRetention('number', trim.before);
    return null;
  }
}

export class MeasureStages extends Query<StageDuration[]> {
  constructor(readonly scopes: Scopes) {
    super();
  }
}

@QueryHandler(MeasureStages)
export class MeasureStagesHandler implements IQueryHandler<MeasureStages> {
  constructor(private readonly database: Database) {}

  async execute({ scopes }: MeasureStages): Promise<StageDuration[]> {
    return stageDurations(await latestEndedRevisions(this.database, scopes, SAMPLED_REVISIONS));
  }
}
