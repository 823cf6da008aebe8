import { Injectable } from '@nestjs/common';
import { badInput, CandorError } from '#domain/errors';
import { SECOND_MS } from '#domain/time';
import { Engine } from '#engine/engine';
import type { ProjectedAges } from '#engine/read-models';

const MAX_WAIT_MS = 15 * SECOND_MS;

/** Where every read begins. */
@Injectable()
export class AgesReader {
  constructor(private readonly engine: Engine) {}

  /** With `atLeast`, a receipt's cursor, it first waits for the read models to hold that write. */
  async read({
    cluster,
    atLeast,
  }: { cluster?: string | null; atLeast?: string | null } = {}): Promise<ProjectedAges> {
    const ages = await this.engine.readAges(cluster);
    if (!atLeast || (ages.position ?? '') >= atLeast) return ages;
    if (atLeast > ((await this.engine.log.head()) ?? ''))
      throw badInput('atLeast', 'is not a cursor of this log');

    const later = await this.engine.readAgesThrough(atLeast, MAX_WAIT_MS, cluster);
    if ((later.position ?? '') >= atLeast) return later;
    throw new CandorError('UNAVAILABLE', 'The write is stored, but the projector has not reached it yet');
  }
}
