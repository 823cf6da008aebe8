import { useLiveRead, type Live } from '../live/use-live.js';
import { useSession } from '../session/session.js';
import { PulseDocument, type PulseQuery } from './pulse.generated.js';

export type Pulse = Live<PulseQuery['server']>;

/** Checks that the server still answers, and keeps the page's clock on the server's. */
export function usePulse(): Pulse {
  const { link } = useSession();
  return useLiveRead(
    'pulse',
    async (api) => {
      const startedAt = performance.now();
      const { server } = await api.query(PulseDocument, {});
      link.clock.correct(Date.parse(server.time), performance.now() - startedAt);
      return server;
    },
    { onChanges: false },
  );
}
