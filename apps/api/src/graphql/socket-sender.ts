import type { WebSocket } from 'ws';

/** Beyond this, a subscription waits for its client before it takes the next change. */
const PAUSE_BUFFERED_BYTES = 256 * 1024;
/** Many operations on one socket each add a message, so waiting alone does not bound the buffer. */
const MAX_BUFFERED_BYTES = 32 * 1024 * 1024;

/** Sends at the client's pace, and calls `drop` for one that leaves a full buffer unread for `patienceMs`. */
export function pacedSender(
  socket: WebSocket,
  patienceMs: number,
  drop: () => void,
): (data: string) => Promise<void> {
  return async (data) => {
    if (socket.readyState !== socket.OPEN) return;
    if (socket.bufferedAmount < PAUSE_BUFFERED_BYTES) return socket.send(data);
    if (socket.bufferedAmount > MAX_BUFFERED_BYTES) return drop();
    const timer = setTimeout(() => socket.readyState === socket.OPEN && drop(), patienceMs).unref();
    await new Promise((flushed) => socket.send(data, flushed));
    clearTimeout(timer);
  };
}
