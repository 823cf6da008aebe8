import { printable, truncate } from '#domain/text/printable';
import { redact } from '#domain/text/redact';

const MAX_MESSAGE_CHARS = 2000;

/** Escapes go first, since one could split a credential. Cutting goes last, since it could too. */
const cleaned = (text: string): string => redact(printable(text));

export const safeMessage = (text: string): string => truncate(cleaned(text).trim(), MAX_MESSAGE_CHARS);

/** Redacts the log as a whole, because a private key spans lines. */
export function safeLines(log: string, limits: { logLines: number; lineChars: number }): string[] {
  const text = cleaned(log).trimEnd();
  if (text === '') return [];
  return text
    .split('\n')
    .slice(-limits.logLines)
    .map((line) => truncate(line, limits.lineChars));
}
