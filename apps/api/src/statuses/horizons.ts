import { Injectable } from '@nestjs/common';
import type { ProjectedHorizon } from '#database/read-models/horizon';
import { PROJECTED_CHANNEL } from '#database/read-models/rows';
import { badInput, CandorError } from '#domain/errors';
import type { Position } from '#domain/events/envelope';
import { SECOND_MS } from '#domain/time';
import { Host } from '#host/host';
import { Wakeup } from '#host/wakeup';

const MAX_WAIT_MS = 15 * SECOND_MS;
const POLL_MS = 100;

/** Where every read begins. */
@Injectable()
export class Horizons {
  constructor(private readonly host: Host) {}

  /** With `atLeast`, a receipt's cursor, it first waits for the read models to hold that write. */
  async read({
    cluster,
    atLeast,
  }: { cluster?: string | null; atLeast?: string | null } = {}): Promise<ProjectedHorizon> {
    const horizon = await this.host.horizon(cluster);
    if (!atLeast || (horizon.position ?? '') >= atLeast) return horizon;
    if (atLeast > ((await this.host.log.head()) ?? ''))
      throw badInput('atLeast', 'is not a cursor of this log');

    const later = await projectedHorizon(this.host, cluster, atLeast, MAX_WAIT_MS);
    if ((later.position ?? '') >= atLeast) return later;
    throw new CandorError('UNAVAILABLE', 'The write is stored, but the projector has not reached it yet');
  }
}

/** The first horizon that has reached `position`, or the last one within `waitMs`. */
export async function projectedHorizon(
  host: Host,
  cluster: string | null | undefined,
  position: Position,
  waitMs: number,
): Promise<ProjectedHorizon> {
  const giveUpAt = performance.now() + waitMs;
  const wakeup = new Wakeup();
  const stopListening = host.database.listen(PROJECTED_CHANNEL, wakeup.ring);
  try {
    for (;;) {
      const horizon = await host.horizon(cluster);
      if ((horizon.position ?? '') >= position || performance.now() > giveUpAt) return horizon;
      await wakeup.wait(POLL_MS);
    }
  } finally {
    stopListening();
  }
}
