const SHORTEST_REST_MS = 400;
/** A slow read earns a longer rest, so that a busy server is asked less. */
const REST_PER_READ_MS = 3;

export interface RefreshLoop {
  /** Asks for a read soon. Any number of requests during a read or a rest bring one more. */
  request: () => void;
  stop: () => void;
}

/** Calls `read` now, on request, and otherwise every `everyMs`; never twice at once. `read` must not reject. */
export function startRefreshLoop(read: () => Promise<void>, everyMs: number): RefreshLoop {
  let state: 'busy' | 'idle' | 'stopped' = 'idle';
  let requested = false;
  let timer: ReturnType<typeof setTimeout> | undefined;

  function request(): void {
    requested = state === 'busy';
    if (state !== 'idle') return;
    state = 'busy';
    clearTimeout(timer);
    const startedAt = performance.now();
    void read().then(() => rest(performance.now() - startedAt));
  }

  function rest(readMs: number): void {
    if (state === 'stopped') return;
    const restMs = Math.min(Math.max(SHORTEST_REST_MS, readMs * REST_PER_READ_MS), everyMs);
    timer = setTimeout(() => {
      state = 'idle';
      if (requested) request();
      else timer = setTimeout(request, everyMs - restMs);
    }, restMs);
  }

  request();
  return {
    request,
    stop: () => {
      state = 'stopped';
      clearTimeout(timer);
    },
  };
}
