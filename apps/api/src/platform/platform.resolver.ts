import { Parent, Query, ResolveField, Resolver } from '@nestjs/graphql';
import { projectorLeaseHolder } from '#database/operational/projector-lease';
import { isProjectorStalled } from '#domain/status/freshness';
import type { ProjectedHorizon } from '#engine/read-models';
import { Host } from '#host/host';
import { VERSION } from '#host/version';
import type { ProjectorStatus, Server } from '../graphql/schema.generated.js';
import { projectorLagMs } from './projector-lag.js';

type ServerView = Server & { horizon: ProjectedHorizon };

@Resolver('Server')
export class PlatformResolver {
  constructor(private readonly host: Host) {}

  @Query()
  async server(): Promise<ServerView> {
    const horizon = await this.host.horizon('');
    const { now, staleAfterMs } = horizon;
    return { version: VERSION, time: now, staleAfterMs, projecting: !isProjectorStalled(horizon), horizon };
  }

  @ResolveField()
  async projector(@Parent() { horizon }: ServerView): Promise<ProjectorStatus> {
    return {
      lagMs: await projectorLagMs(this.host.log, horizon),
      caughtUpAt: horizon.projectedThrough || null,
      holder: await projectorLeaseHolder(this.host.database),
    };
  }
}
