import { badInput } from '#domain/errors';
import { isSlug } from '#domain/identifiers';
import { HOUR_MS, MINUTE_MS, SECOND_MS } from '#domain/time';
import { durationSetting, integerSetting, listSetting, textSetting, type Env } from '#host/settings-readers';

export interface ApplierSettings {
  /** Null for wherever the agent observes. */
  namespaces: string[] | null;
  /** Null to keep each inventory in its deployment's namespace. */
  inventoryNamespace: string | null;
  concurrency: number;
  leaseSeconds: number;
  repairDelayMs: number;
  targetPollMs: number;
  sweepMs: number;
}

export function readApplierSettings(env: Env): ApplierSettings {
  const namespaces = listSetting(env, 'CANDOR_APPLY_NAMESPACES');
  const inventoryNamespace = textSetting(env, 'CANDOR_APPLY_INVENTORY_NAMESPACE') ?? null;
  for (const namespace of namespaces) checkNamespace('CANDOR_APPLY_NAMESPACES', namespace);
  if (inventoryNamespace) checkNamespace('CANDOR_APPLY_INVENTORY_NAMESPACE', inventoryNamespace);
  const interval = { min: 100, max: 24 * HOUR_MS };
  const lease = { min: 5 * SECOND_MS, max: 10 * MINUTE_MS };
  return {
    namespaces: namespaces.length > 0 ? namespaces : null,
    inventoryNamespace,
    concurrency: integerSetting(env, 'CANDOR_APPLY_CONCURRENCY', 4, { min: 1, max: 32 }),
    leaseSeconds: Math.ceil(durationSetting(env, 'CANDOR_APPLY_LEASE', 30 * SECOND_MS, lease) / SECOND_MS),
    repairDelayMs: durationSetting(env, 'CANDOR_REPAIR_DELAY', 5 * SECOND_MS, interval),
    targetPollMs: durationSetting(env, 'CANDOR_REPAIR_POLL', 5 * SECOND_MS, interval),
    sweepMs: durationSetting(env, 'CANDOR_REPAIR_SWEEP', 10 * MINUTE_MS, interval),
  };
}

function checkNamespace(setting: string, namespace: string): void {
  if (!isSlug(namespace)) throw badInput(setting, `${JSON.stringify(namespace)} is not a namespace's name`);
}
