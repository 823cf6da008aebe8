import { type DynamicModule, Module } from '@nestjs/common';
import { CqrsModule } from '@nestjs/cqrs';
import { GraphQLModule } from '@nestjs/graphql';
import { AccessModule } from '#access/access.module';
import { Probes } from '#host/http/probes';
import { FEATURE_MODULES } from './features.js';
import { graphqlOptions } from './graphql/graphql-options.js';
import { Traffic } from './graphql/traffic.js';

@Module({ imports: [AccessModule, ...FEATURE_MODULES], providers: [Probes, Traffic] })
export class AppModule {
  static on(store: DynamicModule): DynamicModule {
    return {
      module: AppModule,
      imports: [store, CqrsModule.forRoot(), GraphQLModule.forRoot(graphqlOptions())],
    };
  }
}
