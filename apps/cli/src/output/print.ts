import { EXIT } from '#config/exit-codes';
import { printable } from '#domain/text/printable';

/** JSON escapes the C0 controls itself, but leaves these, which terminals also obey. */
const UNSAFE_IN_JSON = /[\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]/g;

let outliveOutput = false;

/** Ends quietly when the reader leaves, as `head` does. */
export function handleClosedOutput(): void {
  process.stderr.on('error', () => undefined);
  process.stdout.on('error', (error: NodeJS.ErrnoException) => {
    if (outliveOutput) return;
    if (error.code === 'EPIPE') process.exit();
    note(`error: cannot write the output: ${error.message}`);
    process.exit(EXIT.fault);
  });
}

/** For a command whose work or exit code matters more than its output: a gate must not pass because its reader left. */
export function outliveClosedOutput(): void {
  outliveOutput = true;
}

/** A line of the result, on standard output. Pass foreign text through `oneLine` or `printable` first. */
export function print(line = ''): void {
  process.stdout.write(`${line}\n`);
}

/** As `print`, but waits for a slow reader, so that a long list takes constant memory. */
export async function printPaced(text: string): Promise<void> {
  if (!process.stdout.write(text)) await new Promise((resolve) => process.stdout.once('drain', resolve));
}

/** A line about the result, on standard error, so that it never mixes with piped data. */
export function note(line: string): void {
  process.stderr.write(`${line}\n`);
}

export function toJson(value: unknown, indent = 2): string {
  const escape = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return JSON.stringify(value, null, indent).replace(UNSAFE_IN_JSON, escape);
}

export function printJson(value: unknown): void {
  print(toJson(value));
}

/** Prints what `printJson` would for the whole array, without holding it. */
export async function printJsonArray(items: AsyncIterable<unknown>): Promise<void> {
  let count = 0;
  for await (const item of items) {
    await printPaced(`${count++ === 0 ? '[' : ','}${`\n${toJson(item)}`.replaceAll('\n', '\n  ')}`);
  }
  print(count === 0 ? '[]' : '\n]');
}

/** Foreign text, made safe for a terminal and unable to forge a line of its own. */
export function oneLine(text: string): string {
  return printable(text).replace(/[\t\n\r\u2028\u2029]+/g, ' ');
}
