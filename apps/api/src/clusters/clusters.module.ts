import { Module } from '@nestjs/common';
import { StatusesModule } from '../statuses/statuses.module.js';
import { ClustersResolver } from './clusters.resolver.js';
import { ListClustersHandler } from './list-clusters.query.js';
import { RetireClusterHandler } from './retire-cluster.command.js';

@Module({
  imports: [StatusesModule],
  providers: [ClustersResolver, ListClustersHandler, RetireClusterHandler],
})
export class ClustersModule {}
