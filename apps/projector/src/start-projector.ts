import { randomUUID } from 'node:crypto';
import { hostname } from 'node:os';
import { acquireProjectorLease, renewProjectorLease } from '#database/operational/projector-lease';
import { readCheckpoint } from '#database/read-models/checkpoint';
import { SECOND_MS } from '#domain/time';
import type { Host } from '#host/host';
import { pause } from '#timing/pause';
import { dutiesOf } from './duties.js';
import { type Duty, supervise } from './duty.js';
import { refuseLaterRules } from './rebuild/ensure-read-models.js';
import { repeatWarning } from './repeat-warning.js';

/** With the poll, a standby takes over within 7 s of a projector's death. */
const LEASE_MS = 6 * SECOND_MS;
const RENEW_MS = 2 * SECOND_MS;
const STANDBY_POLL_MS = 500;

export interface RunningProjector {
  close(): Promise<void>;
}

/** Refuses a bad setting now, and gives the way to start. */
export function prepareProjector(host: Host): () => RunningProjector {
  const duties = dutiesOf(host);
  return () => startProjector(host, duties);
}

/** Any number may run. The one that holds the lease does the duties, and the others stand by. */
function startProjector(host: Host, duties: Duty[]): RunningProjector {
  const stop = new AbortController();
  const running = contend(host, duties, stop.signal);
  return {
    close: () => {
      stop.abort();
      return running;
    },
  };
}

async function contend(host: Host, duties: Duty[], signal: AbortSignal): Promise<void> {
  // The embedded database has one process, so a restart need not wait out the lease of the last.
  const holder = host.database.embedded
    ? 'embedded'
    : `${hostname()}-${process.pid}-${randomUUID().slice(0, 4)}`;
  const warn = repeatWarning(host.logger, 'Cannot take the lease of the projector');
  while (!signal.aborted) {
    const token = await acquire(host, holder).catch((err: unknown) => {
      if (!signal.aborted) warn(err);
      return null;
    });
    if (token === null) await pause(STANDBY_POLL_MS, signal);
    else await lead(host, duties, token, signal);
  }
}

/** In a rolling upgrade, the lease is left to a projector that can use it. */
async function acquire({ database }: Host, holder: string): Promise<number | null> {
  refuseLaterRules(await readCheckpoint(database));
  return acquireProjectorLease(database, holder, LEASE_MS);
}

async function lead(host: Host, duties: Duty[], token: number, signal: AbortSignal): Promise<void> {
  host.logger.info({ leaseToken: token }, 'This projector holds the lease');
  const term = new AbortController();
  const running = duties.map((duty) => supervise(duty, host, term.signal, token));

  const warn = repeatWarning(host.logger, 'Cannot renew the lease of the projector');
  let held = true;
  while (held && !signal.aborted) {
    await pause(RENEW_MS, signal);
    // While the database is away nobody else can take over either, and the checkpoint fences this one if they did.
    held = await renewProjectorLease(host.database, token, LEASE_MS).catch((err: unknown) => {
      warn(err);
      return true;
    });
  }
  term.abort();
  await Promise.all(running);
  if (held) await renewProjectorLease(host.database, token, 0).catch(() => false);
  else host.logger.warn('Another projector has taken over');
}
