import type { Env } from '#config/readers';
import { SETTINGS, type SettingsOf } from '#config/schema';
import { readGroup } from '#config/setting';
import { badInput } from '#domain/errors';
import { isSlug } from '#domain/identifiers';
import { SECOND_MS } from '#domain/time';

export interface ApplierSettings extends Omit<
  SettingsOf<'applier'>,
  'namespaces' | 'inventoryNamespace' | 'leaseMs'
> {
  /** Null for wherever the agent observes. */
  namespaces: string[] | null;
  /** Null to keep each inventory in its deployment's namespace. */
  inventoryNamespace: string | null;
  leaseSeconds: number;
}

export function readApplierSettings(env: Env): ApplierSettings {
  const { applier } = SETTINGS;
  const { namespaces, inventoryNamespace = null, leaseMs, ...rest } = readGroup(applier, env);
  for (const namespace of namespaces) checkNamespace(applier.namespaces.name, namespace);
  if (inventoryNamespace) checkNamespace(applier.inventoryNamespace.name, inventoryNamespace);
  return {
    ...rest,
    namespaces: namespaces.length > 0 ? namespaces : null,
    inventoryNamespace,
    leaseSeconds: Math.ceil(leaseMs / SECOND_MS),
  };
}

function checkNamespace(setting: string, namespace: string): void {
  if (!isSlug(namespace)) throw badInput(setting, `${JSON.stringify(namespace)} is not a namespace's name`);
}

/** Null for all. Never wider than what the agent observes, since nothing could prove a release elsewhere. */
export function applierNamespaces(
  { namespaces }: ApplierSettings,
  observed: string[] | null,
): string[] | null {
  return namespaces?.filter((name) => observed?.includes(name) ?? true) ?? observed;
}
