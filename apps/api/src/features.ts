import { AccessApiModule } from './access/access.module.js';
import { AuditModule } from './audit/audit.module.js';
import { BackupsModule } from './backups/backups.module.js';
import { BadgesModule } from './badges/badges.module.js';
import { ChangesModule } from './changes/changes.module.js';
import { ClustersModule } from './clusters/clusters.module.js';
import { DiagnosticsApiModule } from './diagnostics/diagnostics.module.js';
import { DriversApiModule } from './drivers/drivers.module.js';
import { EnvironmentsModule } from './environments/environments.module.js';
import { ErasureModule } from './erasure/erasure.module.js';
import { HealthModule } from './health/health.module.js';
import { HistoryModule } from './history/history.module.js';
import { IncidentsModule } from './incidents/incidents.module.js';
import { IntentsModule } from './intents/intents.module.js';
import { MetricsModule } from './metrics/metrics.module.js';
import { MutesModule } from './mutes/mutes.module.js';
import { PlatformModule } from './platform/platform.module.js';
import { ReleasesModule } from './releases/releases.module.js';
import { RepairsModule } from './repairs/repairs.module.js';
import { ReportsModule } from './reports/reports.module.js';
import { ResourcesModule } from './resources/resources.module.js';
import { RetentionApiModule } from './retention/retention.module.js';
import { ServiceReportModule } from './service-report/service-report.module.js';
import { StatusesModule } from './statuses/statuses.module.js';
import { TasksModule } from './tasks/tasks.module.js';
import { WebhooksModule } from './webhooks/webhooks.module.js';
import { WorkModule } from './work/work.module.js';

export const FEATURE_MODULES = [
  AccessApiModule,
  AuditModule,
  BackupsModule,
  BadgesModule,
  ChangesModule,
  ClustersModule,
  DiagnosticsApiModule,
  DriversApiModule,
  EnvironmentsModule,
  ErasureModule,
  HealthModule,
  HistoryModule,
  IncidentsModule,
  IntentsModule,
  MetricsModule,
  MutesModule,
  PlatformModule,
  ReleasesModule,
  RepairsModule,
  ReportsModule,
  ResourcesModule,
  RetentionApiModule,
  ServiceReportModule,
  StatusesModule,
  TasksModule,
  WebhooksModule,
  WorkModule,
];
