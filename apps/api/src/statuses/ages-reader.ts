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
    // First, as the write may be what gives the scopes a cluster.
    if (atLeast) await this.waitFor(atLeast);
    return this.engine.readAges(cluster ?? (await clustersIn(this.database, scopes)));
  }

  private async waitFor(cursor: string): Promise<void> {
    const reached = async (waitMs: number): Promise<boolean> =>
      ((await this.engine.readModels.projectedThrough(cursor, waitMs, '')).position ?? '') >= cursor;
    if (await reached(0)) return;
    if (cursor > ((await this.engine.log.head()) ?? ''))
      throw badInput('atLeast', 'is not a cursor of this log');
    if (!(await reached(MAX_WAIT_MS)))
      throw new CandorError('UNAVAILABLE', 'The write is stored, but the projector has not reached it yet');
  }
}
