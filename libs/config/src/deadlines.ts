import { DEADLINE_NAMES, type Deadlines, DEFAULT_DEADLINES, isCount } from '#domain/catalogue/deadlines';
import { badInput } from '#domain/errors';
import { durationSetting, type Env, integerSetting } from './readers.js';

const DEADLINE_PREFIX = 'CANDOR_DEADLINE_';

/** `noWorker` is set by `CANDOR_DEADLINE_NO_WORKER`. */
function deadlineSetting(name: string): string {
  return DEADLINE_PREFIX + name.replace(/[A-Z]/g, '_$&').toUpperCase();
}

export function readDeadlines(env: Env): Deadlines {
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
