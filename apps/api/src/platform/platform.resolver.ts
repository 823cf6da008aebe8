import { Parent, Query, ResolveField, Resolver } from '@nestjs/graphql';
import { projectorLeaseHolder } from '#database/operational/projector-lease';
import { isProjectorStalled } from '#domain/freshness/freshness';
import type { ProjectedAges } from '#engine/read-models';
import { Host } from '#host/host';
import { VERSION } from '#host/version';
import type { ProjectorStatus, Server } from '../graphql/schema.generated.js';
import { projectorLagMs } from './projector-lag.js';

type ServerView = Server & { ages: ProjectedAges };

@Resolver('Server')
export class PlatformResolver {
  constructor(private readonly host: Host) {}

  @Query()
  async server(): Promise<ServerView> {
    const ages = await this.host.readAges('');
    const { now, staleAfterMs } = ages;
    return { version: VERSION, time: now, staleAfterMs, projecting: !isProjectorStalled(ages), ages };
  }

  @ResolveField()
  async projector(@Parent() { ages }: ServerView): Promise<ProjectorStatus> {
    return {
      lagMs: await projectorLagMs(this.host.log, ages),
      caughtUpAt: ages.projectedThrough || null,
      holder: await projectorLeaseHolder(this.host.database),
    };
  }
}
