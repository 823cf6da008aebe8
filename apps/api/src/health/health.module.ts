import { Module } from '@nestjs/common';
import { StatusesModule } from '../statuses/statuses.module.js';
import { HealthResolver, membersResolver } from './health.resolver.js';
import { ListGroupsHandler } from './list-groups.query.js';
import { RollUpHealthHandler } from './roll-up.query.js';

@Module({
  imports: [StatusesModule],
  providers: [
    HealthResolver,
    membersResolver('StackHealth'),
    membersResolver('ClusterHealth'),
    RollUpHealthHandler,
    ListGroupsHandler,
  ],
})
export class HealthModule {}
