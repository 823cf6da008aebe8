import { deleteExpiredDiagnostics, expireUnanswered } from '#database/operational/diagnostics';
import { SECOND_MS } from '#domain/time';
import { readDiagnosticsSettings, recordDiagnosticsOutcome } from '#host/diagnostics';
import type { Host } from '#host/host';
import { pause } from '#timing/pause';

const LONGEST_PAUSE_MS = 5 * SECOND_MS;

/** A projector duty: closes requests that no agent answered, and deletes bundles that have had their time. */
export async function expireDiagnostics(host: Host, signal: AbortSignal): Promise<void> {
  const { timeoutMs, keepMs } = readDiagnosticsSettings(host.settings.env);
  while (!signal.aborted) {
    for (const row of await expireUnanswered(host.database, host.clock.now())) {
      await recordDiagnosticsOutcome(host, row, 'EXPIRED', { kind: 'SWEEPER', name: 'diagnostics' }).catch(
        (error: unknown) => host.logger.warn({ err: error, id: row.id }, 'cannot record an expired request'),
      );
    }
    await deleteExpiredDiagnostics(host.database, host.clock.now());
    await pause(Math.min(LONGEST_PAUSE_MS, timeoutMs / 2, keepMs / 2), signal);
  }
}
