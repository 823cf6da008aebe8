import { CandorError } from '#domain/errors';

const MIB = 2 ** 20;

/** Also after decompression. */
export const INPUT_LIMIT_BYTES = 256 * MIB;
/** YAML takes many times the time and memory that JSON does. */
export const YAML_LIMIT_BYTES = 32 * MIB;
/** Uses of one anchor, multiplied through the aliases within it. */
export const YAML_ALIAS_LIMIT = 1000;
export const NESTING_LIMIT_LEVELS = 200;

export const inMib = (bytes: number): string => `${bytes / MIB} MiB`;

export function unreadable(problem: string): CandorError {
  return new CandorError('BAD_USER_INPUT', problem);
}

export function tooLarge(): CandorError {
  return unreadable(
    `it holds more than the limit of ${inMib(INPUT_LIMIT_BYTES)}. Save one namespace at a time.`,
  );
}

/** `line 3, column 7`. Refusals give a place and never quote the input, which may hold credentials. */
export function placeOf(text: string, offset: number): string {
  let line = 1;
  let lineStart = 0;
  for (let at = text.indexOf('\n'); at >= 0 && at < offset; at = text.indexOf('\n', at + 1)) {
    line += 1;
    lineStart = at + 1;
  }
  return `line ${line}, column ${offset - lineStart + 1}`;
}
