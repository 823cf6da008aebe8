import { Query, QueryHandler, type IQueryHandler } from '@nestjs/cqrs';
import { Database } from '#database/database';
import type { Scopes } from '#domain/access/principal';
import { driverRevision } from '#domain/deployment/driver-state';
import { jobsOf } from '#domain/drivers/driver-content';
import { CandorError } from '#domain/errors';
import type { PresentedStatus } from '#domain/freshness/present';
import { DriverRepository } from '#drivers/driver.repository';
import { EnvironmentRepository } from '#drivers/environment.repository';
import { manifestsOf, renderDriver, renderInputOf } from '#drivers/render-driver';
import { Engine } from '#engine/engine';
import { countDriverDeployments, pageDriverDeployments } from '#read-models/statuses/driver-deployments';
import { presentAt } from '#read-models/statuses/statuses';
import { connection, decodeCursor, pageSize, type Connection } from '../graphql/paging.js';
import type * as Schema from '../graphql/schema.generated.js';
import { showRevision } from '../history/list-revisions.query.js';
import { readState } from '../intents/read-state.js';

export class ListDrivers extends Query<Schema.Driver[]> {
  constructor(readonly name: string | undefined) {
    super();
  }
}

@QueryHandler(ListDrivers)
export class ListDriversHandler implements IQueryHandler<ListDrivers> {
  constructor(private readonly drivers: DriverRepository) {}

  execute({ name }: ListDrivers): Promise<Schema.Driver[]> {
    return this.drivers.list(name);
  }
}

export interface ShownDriverDeployment extends Omit<Schema.DriverDeployment, 'status'> {
  status: PresentedStatus;
}

export class ListDriverDeployments extends Query<Connection<ShownDriverDeployment>> {
  constructor(
    readonly scopes: Scopes,
    readonly args: Schema.QueryDriverDeploymentsArgs,
  ) {
    super();
  }
}

@QueryHandler(ListDriverDeployments)
export class ListDriverDeploymentsHandler implements IQueryHandler<ListDriverDeployments> {
  constructor(
    private readonly database: Database,
    private readonly engine: Engine,
    private readonly environments: EnvironmentRepository,
  ) {}

  async execute({ scopes, args }: ListDriverDeployments): Promise<Connection<ShownDriverDeployment>> {
    const size = pageSize(args.first);
    const [after] = args.after ? decodeCursor(args.after, ['string']) : [''];
    const environment =
      args.environment == null
        ? null
        : await this.environments.named(args.environment, scopes, 'environment');
    const within = [scopes, environment ? [environment.id] : []];
    const ages = await this.engine.readAges();
    const rows = await pageDriverDeployments(this.database, within, after, size + 1);
    const shown = rows.map(({ revision, runsRevision, serving, owned, ...row }) => {
      const status = presentAt(ages, row.status);
      return {
        status,
        revision: showRevision(revision),
        proven: runsRevision && status.phase === 'RUNNING',
        serving: serving && status.freshness === 'FRESH' ? showRevision(serving) : null,
        ownedByResource: owned,
      };
    });
    return connection(
      shown,
      size,
      ({ status }) => [status.id],
      () => countDriverDeployments(this.database, within),
    );
  }
}

export class RenderRevision extends Query<string> {
  constructor(
    readonly deploymentId: string,
    readonly number: number | undefined,
  ) {
    super();
  }
}

@QueryHandler(RenderRevision)
export class RenderRevisionHandler implements IQueryHandler<RenderRevision> {
  constructor(
    private readonly engine: Engine,
    private readonly drivers: DriverRepository,
  ) {}

  async execute({ deploymentId, number }: RenderRevision): Promise<string> {
    const {
      driver: content,
      work,
      artifact,
    } = (await readState(
      this.engine,
      deploymentId,
      (state) => structuredClone(number === undefined ? driverRevision(state) : state.revisions.get(number)),
      { revision: number },
    )) ?? {};
    if (!content)
      throw new CandorError(
        'NOT_FOUND',
        `revision: ${deploymentId} has no such revision that a driver made`,
        { field: 'revision' },
      );
    const driver = await this.drivers.load(content.driver, content.driverVersion);
    const built = artifact !== null || work?.includes('BUILD');
    return manifestsOf(
      await renderDriver(driver, renderInputOf(deploymentId, content, built)),
      jobsOf(content),
    );
  }
}
