import { type IQueryHandler, Query, QueryHandler } from '@nestjs/cqrs';
import { statusAt } from '#database/read-models/history';
import { findStatus, presentAt } from '#database/read-models/statuses';
import { badInput } from '#domain/errors';
import type { PresentedStatus } from '#domain/freshness/present';
import { splitDeploymentId } from '#domain/identifiers';
import { MINUTE_MS } from '#domain/time';
import { Host } from '#host/host';
import type { QueryDeploymentStatusArgs } from '../graphql/schema.generated.js';
import { AgesReader } from './ages-reader.js';

/** A client's "now" may be a little ahead of the server's. */
const CLOCK_SKEW_MS = MINUTE_MS;

export class GetStatus extends Query<PresentedStatus | null> {
  constructor(readonly args: QueryDeploymentStatusArgs) {
    super();
  }
}

@QueryHandler(GetStatus)
export class GetStatusHandler implements IQueryHandler<GetStatus> {
  constructor(
    private readonly host: Host,
    private readonly agesReader: AgesReader,
  ) {}

  async execute({ args: { id, at, atLeast } }: GetStatus): Promise<PresentedStatus | null> {
    const ages = await this.agesReader.read({ cluster: splitDeploymentId(id).cluster, atLeast });
    if (at != null && at > ages.now + CLOCK_SKEW_MS) throw badInput('at', 'is in the future');
    if (at != null && at < ages.now) {
      const past = await statusAt(this.host.database, ages, id, at);
      return past && !past.removed ? past : null;
    }
    const status = await findStatus(this.host.database, id);
    return status && !status.removed ? presentAt(ages, status) : null;
  }
}
