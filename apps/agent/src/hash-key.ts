import { badInput } from '#domain/errors';
import { textSetting } from '#host/settings-readers';

const VARIABLE = 'CANDOR_HASH_KEY';
/** Whoever holds the hashes can try keys as fast as values. */
const SHORTEST_KEY_CHARS = 16;

/** It has no option, since a command line is open to every user of the machine. */
export function readHashKey(env: NodeJS.ProcessEnv): string | undefined {
  const key = textSetting(env, VARIABLE);
  if (key === undefined || key.length >= SHORTEST_KEY_CHARS) return key;
  throw badInput(VARIABLE, `needs at least ${SHORTEST_KEY_CHARS} characters: try "openssl rand -hex 32"`);
}
