import { MINUTE_MS, SECOND_MS } from '#domain/time';
import { booleanSetting, durationSetting, integerSetting, type Env } from '#host/settings-readers';

export interface CollectorSettings {
  logs: boolean;
  logLines: number;
  lineChars: number;
  eventWindowMs: number;
  maxEvents: number;
  readTimeoutMs: number;
  concurrency: number;
}

export function readCollectorSettings(env: Env): CollectorSettings {
  return {
    logs: booleanSetting(env, 'CANDOR_DIAGNOSTICS_LOGS', true),
    logLines: integerSetting(env, 'CANDOR_DIAGNOSTICS_LOG_LINES', 50, { min: 1, max: 5000 }),
    lineChars: integerSetting(env, 'CANDOR_DIAGNOSTICS_LINE_CHARS', 2000, { min: 80, max: 100_000 }),
    eventWindowMs: durationSetting(env, 'CANDOR_DIAGNOSTICS_EVENT_WINDOW', 30 * MINUTE_MS),
    maxEvents: integerSetting(env, 'CANDOR_DIAGNOSTICS_MAX_EVENTS', 100, { max: 5000 }),
    readTimeoutMs: durationSetting(env, 'CANDOR_DIAGNOSTICS_READ_TIMEOUT', 5 * SECOND_MS, {
      min: 100,
      max: 5 * MINUTE_MS,
    }),
    concurrency: integerSetting(env, 'CANDOR_DIAGNOSTICS_CONCURRENCY', 2, { min: 1, max: 16 }),
  };
}
