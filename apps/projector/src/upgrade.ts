import { Injectable } from '@nestjs/common';
import { Logger } from '#config/logger';
import { Database } from '#database/database';
import { CandorError } from '#domain/errors';
import { RULES_VERSION } from '#domain/status/rules-version';
import { MINUTE_MS } from '#domain/time';
import { Engine } from '#engine/engine';
import { ensureReadModels } from '#read-models/rebuild/ensure-read-models';
import { sideSchemaProgress } from '#read-models/rebuild/side-schema';
import { readCheckpoint } from '#read-models/statuses/checkpoint';
import { repeatWarning } from './repeat-warning.js';

/** How long a rebuild that another process has taken over is left to it. */
const GIVE_WAY_MS = 30 * MINUTE_MS;

/** Builds this release's read models while a projector of an earlier one keeps the statuses current. */
@Injectable()
export class Upgrade {
  running: Promise<void> | null = null;
  private givesWayUntil = 0;
  private readonly warn: (error: unknown) => void;

  constructor(
    private readonly database: Database,
    private readonly engine: Engine,
    private readonly logger: Logger,
  ) {
    this.warn = repeatWarning(logger, 'Cannot rebuild the read models');
  }

  /** Until then this process is not ready, so that a rolling update leaves the earlier projector running. */
  async isPending(): Promise<boolean> {
    const { rulesVersion } = await readCheckpoint(this.database);
    return rulesVersion !== null && rulesVersion < RULES_VERSION;
  }

  /** It is not waited for: the lease is wanted as soon as the switch commits, and dropping the old tables can take long. */
  begin(signal: AbortSignal): void {
    this.running ??= this.run(signal)
      .catch((error: unknown) => {
        if (error instanceof CandorError && error.details.reason === 'TAKEN_OVER')
          this.givesWayUntil = performance.now() + GIVE_WAY_MS;
        if (!signal.aborted) this.warn(error);
      })
      .finally(() => (this.running = null));
  }

  private async run(signal: AbortSignal): Promise<void> {
    const { database, engine, logger } = this;
    // An erasure ends a rebuild too, and leaves none to give way to.
    if (performance.now() < this.givesWayUntil && (await sideSchemaProgress(database)) !== '') return;
    await ensureReadModels({ database, log: engine.log }, logger, signal);
  }
}
