import { Module } from '@nestjs/common';
import { HealthResolver, membersResolver } from './health.resolver.js';
import { ListGroupsHandler } from './list-groups.query.js';
import { RollUpHealthHandler } from './roll-up.query.js';

@Module({
  providers: [
    HealthResolver,
    membersResolver('StackHealth'),
    membersResolver('ClusterHealth'),
    RollUpHealthHandler,
    ListGroupsHandler,
  ],
})
export class HealthModule {}
