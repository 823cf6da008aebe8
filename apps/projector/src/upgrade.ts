import { Injectable } from '@nestjs/common';
import { Logger } from '#config/logger';
import { Database } from '#database/database';
import { CandorError } from '#domain/errors';
import { RULES_VERSION } from '#domain/status/rules-version';
import { MINUTE_MS } from '#domain/time';
import { Engine } from '#engine/engine';
import { ensureReadModels } from '#read-models/rebuild/ensure-read-models';
import { readCheckpoint } from '#read-models/statuses/checkpoint';

/** How long a rebuild that another process has taken over is left to it. */
const GIVE_WAY_MS = 30 * MINUTE_MS;

/** Builds this release's read models while a projector of an earlier one keeps the statuses current. */
@Injectable()
export class Upgrade {
  private notBefore = 0;

  constructor(
    private readonly database: Database,
    private readonly engine: Engine,
    private readonly logger: Logger,
  ) {}

  /** Until then this process is not ready, so that a rolling update leaves the earlier projector running. */
  async isPending(): Promise<boolean> {
    const { rulesVersion } = await readCheckpoint(this.database);
    return rulesVersion !== null && rulesVersion < RULES_VERSION;
  }

  /** For a standby. True if it has switched the read models, which the lease's holder can then no longer write. */
  async run(signal: AbortSignal): Promise<boolean> {
    if (performance.now() < this.notBefore || !(await this.isPending())) return false;
    try {
      await ensureReadModels({ database: this.database, log: this.engine.log }, this.logger, signal);
      return true;
    } catch (error) {
      if (error instanceof CandorError && error.details.reason === 'TAKEN_OVER')
        this.notBefore = performance.now() + GIVE_WAY_MS;
      throw error;
    }
  }
}
