import { randomUUID } from 'node:crypto';
import {
  DIAGNOSTICS_CHANNEL,
  type DiagnosticsRow,
  insertDiagnostics,
} from '#database/operational/diagnostics';
import { CandorError } from '#domain/errors';
import type { Actor } from '#domain/events/envelope';
import { splitDeploymentId } from '#domain/identifiers';
import { DAY_MS, HOUR_MS, MINUTE_MS, SECOND_MS } from '#domain/time';
import type { Host } from './host.js';
import { durationSetting, type Env, integerSetting } from './settings-readers.js';

export interface DiagnosticsSettings {
  timeoutMs: number;
  keepMs: number;
  keepAutomaticMs: number;
  maxPods: number;
  maxBytes: number;
  maxOpenPerDeployment: number;
  /** The least time between two automatic bundles of one revision. */
  automaticIntervalMs: number;
  /** For each cluster. 0 switches automatic bundles off. */
  automaticPerMinute: number;
}

const KIB = 1024;

export function readDiagnosticsSettings(env: Env): DiagnosticsSettings {
  const duration = (name: string, fallbackMs: number): number =>
    durationSetting(env, name, fallbackMs, { min: SECOND_MS });
  return {
    timeoutMs: duration('CANDOR_DIAGNOSTICS_TIMEOUT', 30 * SECOND_MS),
    keepMs: duration('CANDOR_DIAGNOSTICS_KEEP', HOUR_MS),
    keepAutomaticMs: duration('CANDOR_DIAGNOSTICS_KEEP_AUTOMATIC', DAY_MS),
    maxPods: integerSetting(env, 'CANDOR_DIAGNOSTICS_MAX_PODS', 10, { min: 1, max: 100 }),
    maxBytes: integerSetting(env, 'CANDOR_DIAGNOSTICS_MAX_BYTES', 256 * KIB, {
      min: 4 * KIB,
      max: 4096 * KIB,
    }),
    maxOpenPerDeployment: integerSetting(env, 'CANDOR_DIAGNOSTICS_MAX_OPEN', 10, { min: 1 }),
    automaticIntervalMs: duration('CANDOR_DIAGNOSTICS_AUTOMATIC_INTERVAL', 10 * MINUTE_MS),
    automaticPerMinute: integerSetting(env, 'CANDOR_DIAGNOSTICS_AUTOMATIC_PER_MINUTE', 20),
  };
}

export interface DiagnosticsOrder {
  deploymentId: string;
  actor: Actor;
  correlationId?: string;
  /** Makes the request an automatic one, filed under that revision. */
  failedRevision?: number;
}

/** The request is appended first, so that no logs are ever fetched without a record of who asked. */
export async function queueDiagnostics(
  host: Host,
  settings: DiagnosticsSettings,
  { deploymentId, failedRevision, ...origin }: DiagnosticsOrder,
): Promise<DiagnosticsRow> {
  const id = randomUUID();
  const automatic = failedRevision !== undefined;
  const { result: desiredRevision } = await host.deployments.decide(deploymentId, origin, ({ status }) => {
    if (!status)
      throw new CandorError('NOT_FOUND', `There is no deployment ${deploymentId}`, { field: 'deploymentId' });
    return {
      facts: [{ type: 'DiagnosticsRequested', data: { id, automatic } }],
      result: status.desiredRevision,
    };
  });
  const now = host.clock.now();
  const row: DiagnosticsRow = {
    id,
    deploymentId,
    cluster: splitDeploymentId(deploymentId).cluster,
    revision: failedRevision ?? desiredRevision,
    state: 'PENDING',
    automatic,
    requestedBy: origin.actor.name,
    requestedAt: now,
    answerBy: now + settings.timeoutMs,
    finishedAt: null,
    expiresAt: now + (automatic ? settings.keepAutomaticMs : settings.keepMs),
    error: null,
    bundle: null,
  };
  await insertDiagnostics(host.database, row);
  host.database.notify(DIAGNOSTICS_CHANNEL);
  return row;
}

export async function recordDiagnosticsOutcome(
  host: Host,
  { id, deploymentId }: DiagnosticsRow,
  state: 'COMPLETED' | 'FAILED' | 'EXPIRED',
  actor: Actor,
): Promise<void> {
  await host.deployments.decide(deploymentId, { actor }, () => ({
    facts: [{ type: 'DiagnosticsFinished', data: { id, state } }],
    result: null,
  }));
}
