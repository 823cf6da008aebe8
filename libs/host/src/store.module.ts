import { type DynamicModule, Module } from '@nestjs/common';
import { Registry } from 'prom-client';
import { Logger } from '#config/logger';
import { Settings } from '#config/settings';
import { VERSION } from '#config/version';
import { Database } from '#database/database';
import type { Store } from '#database/store';
import { Clock } from '#engine/clock';
import { Engine } from '#engine/engine';
import { PostgresLog } from '#events/postgres/postgres-log';
import { sqlReadModels } from '#read-models/statuses/sql-read-models';

export function engineOn({ database, log }: Store, settings: Settings, clock: Clock): Engine {
  const readModels = sqlReadModels(database, log instanceof PostgresLog);
  return new Engine({ log, readModels, clock, settings, version: VERSION });
}

@Module({})
export class StoreModule {
  /** These are made outside NestJS, because `candor serve` shares them between the API and the projector. */
  static of(engine: Engine, database: Database, settings: Settings, logger: Logger): DynamicModule {
    const providers = [
      { provide: Engine, useValue: engine },
      { provide: Clock, useValue: engine.clock },
      { provide: Database, useValue: database },
      { provide: Settings, useValue: settings },
      { provide: Logger, useValue: logger },
      { provide: Registry, useValue: new Registry() },
    ];
    return { module: StoreModule, global: true, providers, exports: providers };
  }
}
