import { EXIT } from './exit-codes.js';

/** A terminal's Ctrl-C reaches a process twice when a parent, such as npm, also passes it on. */
const ECHO_WINDOW_MS = 1000;

/** Aborts at the first SIGINT or SIGTERM, so that a command can end cleanly. A later one ends the process. */
export function shutdownSignal(): AbortSignal {
  const controller = new AbortController();
  let firstAt: number | undefined;
  const onSignal = (): void => {
    firstAt ??= Date.now();
    if (Date.now() - firstAt > ECHO_WINDOW_MS) process.exit(EXIT.interrupted);
    controller.abort();
  };
  process.on('SIGINT', onSignal).on('SIGTERM', onSignal);
  return controller.signal;
}

export function untilAborted(signal: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    if (signal.aborted) resolve();
    else signal.addEventListener('abort', () => resolve(), { once: true });
  });
}
