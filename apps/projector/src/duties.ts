import { readDiagnosticsSettings } from '#host/diagnostics';
import type { Host } from '#host/host';
import { indexDuty } from './audit/index-events.js';
import { diagnoseFailures } from './diagnostics/diagnose-failures.js';
import { expireDiagnostics } from './diagnostics/expire-diagnostics.js';
import type { Duty } from './duty.js';
import { Bursts } from './projection/bursts.js';
import { projectionDuty } from './projection/project.js';
import { retentionDuty } from './retention/drop-old-confirmations.js';
import { sweep } from './sweeper/sweep.js';
import { deliveryDuty } from './webhooks/deliver.js';
import { planNotifications } from './webhooks/plan-notifications.js';

/** Built once for a process, so that a bad setting stops it at start. */
export function dutiesOf(host: Host): Duty[] {
  readDiagnosticsSettings(host.settings.env);
  const bursts = new Bursts();
  return [
    projectionDuty(host, bursts),
    sweep,
    indexDuty(bursts),
    planNotifications,
    deliveryDuty(host),
    diagnoseFailures,
    expireDiagnostics,
    retentionDuty(host),
  ];
}
