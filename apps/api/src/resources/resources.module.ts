import { Module } from '@nestjs/common';
import { DriversApiModule } from '../drivers/drivers.module.js';
import {
  ListResourceVerdictsHandler,
  RecordResourceHandler,
  ReleaseResourceHandler,
} from './resource.handlers.js';
import { ResourcesResolver } from './resources.resolver.js';

@Module({
  imports: [DriversApiModule],
  providers: [ResourcesResolver, ListResourceVerdictsHandler, RecordResourceHandler, ReleaseResourceHandler],
})
export class ResourcesModule {}
