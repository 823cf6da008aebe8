import { CandorError } from '#domain/errors';
import { printable } from '#domain/text/printable';
import { EXIT } from './exit-codes.js';

/** For an app's `main.ts`. A fault in Candor itself is left to Node.js, which prints where it happened. */
export async function runMain(work: () => Promise<void>): Promise<void> {
  try {
    await work();
  } catch (error) {
    if (!(error instanceof CandorError)) throw error;
    console.error(`error: ${printable(error.message)}`);
    process.exitCode = error.code === 'BAD_USER_INPUT' ? EXIT.badInput : EXIT.server;
  }
}
