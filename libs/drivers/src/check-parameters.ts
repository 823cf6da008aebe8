import { isValues, stringsIn, type Values } from '#domain/drivers/values';
import { CandorError } from '#domain/errors';
import { printable } from '#domain/text/printable';
import { redact } from '#domain/text/redact';

export const MAX_PARAMETERS_BYTES = 8192;
const MAX_DEPTH = 10;
/** A chart may write a name as it is, so it must mean nothing to YAML. */
const NAME = /^(?!__proto__$)\w[\w./-]{0,252}$/;
const CREDENTIAL_NAME =
  /(pass(word|wd|phrase)|token|credentials?|(api|access|private|secret|signing|encryption)[_-]?key)$/i;
const SECRET_NAME = /^[a-z0-9]([a-z0-9.-]{0,251}[a-z0-9])?$/;

export function badParameter(path: string, problem: string, reason = 'INVALID_PARAMETER'): CandorError {
  const field = path ? `parameters.${path}` : 'parameters';
  return new CandorError('BAD_USER_INPUT', `${field}: ${problem}`, { field, reason });
}

/** What holds for the parameters of any driver. No error quotes a value. */
export function checkParameters(given: unknown, maxBytes = MAX_PARAMETERS_BYTES): Values {
  if (given == null) return {};
  if (!isValues(given)) throw badParameter('', 'must be a JSON object');
  checkNames(given, []);
  if (Buffer.byteLength(JSON.stringify(given)) > maxBytes)
    throw badParameter('', `may be at most ${maxBytes} bytes`);
  for (const [path, text] of stringsIn(given)) {
    if (printable(text) !== text) throw badParameter(path, 'must not hold control characters');
    if (isCredential(path, text))
      throw badParameter(
        path,
        'looks like a credential, which the log would keep. Put it in a Secret, and name that',
        'HOLDS_SECRET',
      );
  }
  return given;
}

function checkNames(value: unknown, path: string[]): void {
  if (typeof value !== 'object' || value === null) return;
  if (path.length >= MAX_DEPTH) throw badParameter(path.join('.'), `may be nested at most ${MAX_DEPTH} deep`);
  for (const [name, child] of Object.entries(value)) {
    if (!NAME.test(name))
      throw badParameter(
        path.join('.'),
        `${JSON.stringify(name.slice(0, 60))} is not a name: use letters, digits and . / _ -`,
      );
    checkNames(child, [...path, name]);
  }
}

function isCredential(path: string, text: string): boolean {
  if (['', 'true', 'false'].includes(text)) return false;
  return (
    CREDENTIAL_NAME.test(path) || (/secret$/i.test(path) && !SECRET_NAME.test(text)) || redact(text) !== text
  );
}
