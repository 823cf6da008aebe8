import { Module } from '@nestjs/common';
import { DriversApiModule } from '../drivers/drivers.module.js';
import { EnvironmentEditor } from './environment-editor.js';
import {
  CreateEnvironmentHandler,
  EditEnvironmentHandler,
  ListEnvironmentsHandler,
  PreviewEnvironmentEditHandler,
  RemoveEnvironmentHandler,
} from './environment.handlers.js';
import { EnvironmentsResolver } from './environments.resolver.js';

@Module({
  imports: [DriversApiModule],
  providers: [
    EnvironmentsResolver,
    EnvironmentEditor,
    ListEnvironmentsHandler,
    CreateEnvironmentHandler,
    PreviewEnvironmentEditHandler,
    EditEnvironmentHandler,
    RemoveEnvironmentHandler,
  ],
})
export class EnvironmentsModule {}
