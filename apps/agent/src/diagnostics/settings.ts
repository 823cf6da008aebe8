import type { Env } from '#config/readers';
import { SETTINGS, type SettingsOf } from '#config/schema';
import { readGroup } from '#config/setting';

export type CollectorSettings = SettingsOf<'collector'>;

export const readCollectorSettings = (env: Env): CollectorSettings => readGroup(SETTINGS.collector, env);
