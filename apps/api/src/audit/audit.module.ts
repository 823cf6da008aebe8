import { Module } from '@nestjs/common';
import { AuditResolver } from './audit.resolver.js';
import { ListEventsHandler } from './list-events.query.js';

@Module({ providers: [AuditResolver, ListEventsHandler] })
export class AuditModule {}
