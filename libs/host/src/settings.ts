import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { DEADLINE_NAMES, type Deadlines, DEFAULT_DEADLINES, isCount } from '#domain/catalogue/deadlines';
import { badInput } from '#domain/errors';
import { DAY_MS, SECOND_MS } from '#domain/time';
import { durationSetting, type Env, integerSetting, textSetting, urlSetting } from './settings-readers.js';

export * from './settings-readers.js';

export interface Settings {
  host: string;
  /** 0 for any free port. */
  port: number;
  adminToken: string | undefined;
  dataDir: string;
  databaseUrl: string | undefined;
  eventStoreUrl: string | undefined;
  staleAfterMs: number;
  deadlines: Deadlines;
  /** For the features that read settings of their own. */
  env: Env;
}

const MIN_ADMIN_TOKEN_CHARACTERS = 16;
const DEADLINE_PREFIX = 'CANDOR_DEADLINE_';

/** Throws `BAD_USER_INPUT`, naming the first setting that is wrong. */
export function readSettings(env: Env): Settings {
  return {
    host: textSetting(env, 'CANDOR_HOST') ?? '127.0.0.1',
    port: integerSetting(env, 'CANDOR_PORT', 4780, { max: 65_535 }),
    adminToken: readAdminToken(env),
    dataDir: resolve(textSetting(env, 'CANDOR_DATA_DIR') ?? defaultDataDir(env)),
    databaseUrl: urlSetting(env, 'CANDOR_DATABASE_URL', ['postgres', 'postgresql']),
    eventStoreUrl: urlSetting(env, 'CANDOR_EVENTSTORE_URL', [
      'esdb',
      'esdb+discover',
      'kurrentdb',
      'kurrentdb+discover',
    ]),
    staleAfterMs: durationSetting(env, 'CANDOR_STALE_AFTER', 30 * SECOND_MS, { min: SECOND_MS, max: DAY_MS }),
    deadlines: readDeadlines(env),
    env,
  };
}

function defaultDataDir(env: Env): string {
  return join(textSetting(env, 'XDG_DATA_HOME') ?? join(homedir(), '.local', 'share'), 'candor');
}

function readAdminToken(env: Env): string | undefined {
  const token = textSetting(env, 'CANDOR_ADMIN_TOKEN');
  if (token === undefined || (token.length >= MIN_ADMIN_TOKEN_CHARACTERS && /^[!-~]+$/.test(token)))
    return token;
  throw badInput(
    'CANDOR_ADMIN_TOKEN',
    `must be at least ${MIN_ADMIN_TOKEN_CHARACTERS} ASCII characters with no spaces; try openssl rand -hex 32`,
  );
}

/** `noWorker` is set by `CANDOR_DEADLINE_NO_WORKER`. */
export function deadlineSetting(name: string): string {
  return DEADLINE_PREFIX + name.replace(/[A-Z]/g, '_$&').toUpperCase();
}

function readDeadlines(env: Env): Deadlines {
  const known = DEADLINE_NAMES.map(deadlineSetting);
  const unknown = Object.keys(env).find((key) => key.startsWith(DEADLINE_PREFIX) && !known.includes(key));
  if (unknown) throw badInput(unknown, `names no deadline; there are ${known.join(', ')}`);

  const deadlines = { ...DEFAULT_DEADLINES };
  for (const name of DEADLINE_NAMES) {
    deadlines[name] = isCount(name)
      ? integerSetting(env, deadlineSetting(name), deadlines[name], { min: 1 })
      : durationSetting(env, deadlineSetting(name), deadlines[name]);
  }
  return deadlines;
}
