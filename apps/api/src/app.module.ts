import { type DynamicModule, Module } from '@nestjs/common';
import { CqrsModule } from '@nestjs/cqrs';
import { GraphQLModule } from '@nestjs/graphql';
import { Host } from '#host/host';
import { Authenticator } from './access/authenticator.js';
import { FEATURE_MODULES } from './features.js';
import { graphqlOptions } from './graphql/graphql-options.js';

@Module({})
export class AppModule {
  /** The host is opened outside NestJS, because `candor serve` shares it with the projector. */
  static on(host: Host, authenticator: Authenticator): DynamicModule {
    return {
      module: AppModule,
      global: true,
      imports: [CqrsModule.forRoot(), GraphQLModule.forRoot(graphqlOptions()), ...FEATURE_MODULES],
      providers: [
        { provide: Host, useValue: host },
        { provide: Authenticator, useValue: authenticator },
      ],
      exports: [Host, Authenticator],
    };
  }
}
