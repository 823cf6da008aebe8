import type { IncomingMessage } from 'node:http';

const PATIENCE_MS = 2000;

/**
 * An API server that is cut off from its database leaves a read unanswered, and a balancer may pick another
 * for a new connection. So a read that waits is also tried anew, one try at a time. The first try stays open,
 * since its server may only be slow, and only it can fail the read.
 */
export function firstAnswer(
  send: (signal: AbortSignal) => Promise<IncomingMessage>,
  signal: AbortSignal,
): Promise<IncomingMessage> {
  const { promise, resolve, reject } = Promise.withResolvers<IncomingMessage>();
  const first = new AbortController();
  let latest: AbortController | undefined;
  const sendUntil = (own: AbortController) => send(AbortSignal.any([signal, own.signal]));
  const timer = setInterval(() => void tryAgain(), PATIENCE_MS);

  async function tryAgain(): Promise<void> {
    latest?.abort();
    const own = (latest = new AbortController());
    const response = await sendUntil(own).catch(() => null);
    if (response?.statusCode !== 200 || own.signal.aborted) return own.abort();
    latest = undefined;
    clearInterval(timer);
    resolve(response);
    first.abort();
  }

  void sendUntil(first)
    .then(resolve, reject)
    .finally(() => {
      clearInterval(timer);
      latest?.abort();
    });
  return promise;
}
