import { Injectable } from '@nestjs/common';
import { Database } from '#database/database';
import type { Scopes } from '#domain/access/principal';
import { badInput, CandorError } from '#domain/errors';
import { SECOND_MS } from '#domain/time';
import { Engine } from '#engine/engine';
import type { ProjectedAges } from '#engine/read-models';
import { clustersIn } from '#read-models/statuses/clusters';

const MAX_WAIT_MS = 15 * SECOND_MS;

/** Where every read begins. */
@Injectable()
export class AgesReader {
  constructor(
    private readonly database: Database,
    private readonly engine: Engine,
  ) {}

  /**
   * It holds only `cluster`, or else the clusters that the scopes reach. With `atLeast`, a receipt's cursor, it first
   * waits for the read models to hold that write.
   */
  async read({
    cluster,
    scopes = [],
    atLeast,
  }: {
    cluster?: string | null;
    scopes?: Scopes;
    atLeast?: string | null;
  }): Promise<ProjectedAges> {
    const read = async (): Promise<ProjectedAges> =>
      this.engine.readAges(cluster ?? (await clustersIn(this.database, scopes)));
    const ages = await read();
    if (!atLeast || (ages.position ?? '') >= atLeast) return ages;
    if (atLeast > ((await this.engine.log.head()) ?? ''))
      throw badInput('atLeast', 'is not a cursor of this log');
    const later = await this.engine.readAgesThrough(atLeast, MAX_WAIT_MS, '');
    if ((later.position ?? '') >= atLeast) return read();
    throw new CandorError('UNAVAILABLE', 'The write is stored, but the projector has not reached it yet');
  }
}
