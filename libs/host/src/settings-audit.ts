import type { SettingsChanged } from '#domain/audit/system-facts';
import { systemStream } from '#domain/events/streams';
import type { Host } from './host.js';

/** Records the settings that can change a status, when they differ from the last that were recorded. */
export async function auditSettings(host: Host): Promise<void> {
  const values = { staleAfterMs: host.settings.staleAfterMs, ...host.settings.deadlines };
  const last = await host.log.readLast(systemStream('settings'));
  const before = (last as SettingsChanged | null)?.data.values;
  const changes = Object.entries(before ? values : {})
    .map(([name, to]) => ({ name, from: before?.[name] ?? null, to }))
    .filter(({ from, to }) => from !== to);
  if (before && changes.length === 0) return;
  const data = { values, changes };
  await host.audit('settings', { type: 'SettingsChanged', data }, { kind: 'SYSTEM', name: 'server' });
}
