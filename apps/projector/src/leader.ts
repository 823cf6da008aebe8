import { randomUUID } from 'node:crypto';
import { hostname } from 'node:os';
import { Injectable } from '@nestjs/common';
import { DiscoveryService } from '@nestjs/core';
import { Logger } from '#config/logger';
import { VERSION } from '#config/version';
import { Database } from '#database/database';
import { acquireProjectorLease, renewProjectorLease } from '#database/operational/projector-lease';
import { RULES_VERSION } from '#domain/status/rules-version';
import { SECOND_MS } from '#domain/time';
import { Duty } from '#host/duty';
import { refuseLaterRules } from '#read-models/rebuild/ensure-read-models';
import { readCheckpoint } from '#read-models/statuses/checkpoint';
import { pause } from '#timing/pause';
import { repeatWarning } from './repeat-warning.js';
import { supervise } from './supervise.js';
import { Upgrade } from './upgrade.js';

/** With the poll, a standby takes over within 7 s of a projector's death. */
const LEASE_MS = 6 * SECOND_MS;
const RENEW_MS = 2 * SECOND_MS;
const STANDBY_POLL_MS = 500;

/** Any number of projectors may run. The one that holds the lease does the duties, and the others stand by. */
@Injectable()
export class Leader {
  constructor(
    private readonly database: Database,
    private readonly logger: Logger,
    private readonly discovery: DiscoveryService,
    private readonly upgrade: Upgrade,
  ) {}

  /** Until `signal` aborts. */
  async contend(signal: AbortSignal): Promise<void> {
    // The embedded database has one process, so a restart need not wait out the lease of the last.
    const holder = this.database.embedded
      ? 'embedded'
      : `${hostname()}-${process.pid}-${randomUUID().slice(0, 4)}@${VERSION}`;
    const warn = repeatWarning(this.logger, 'Cannot take the lease of the projector');
    while (!signal.aborted) {
      const token = await this.acquire(holder, signal).catch((err: unknown) => {
        if (!signal.aborted) warn(err);
        return null;
      });
      if (token === null) await pause(STANDBY_POLL_MS, signal);
      else await this.lead(token, signal);
    }
    await this.upgrade.running;
  }

  /** In a rolling upgrade, the lease is left to a projector that can use it. */
  private async acquire(holder: string, signal: AbortSignal): Promise<number | null> {
    const { database } = this;
    refuseLaterRules(await readCheckpoint(database));
    if (!(await this.upgrade.isPending())) return acquireProjectorLease(database, holder, LEASE_MS);
    this.upgrade.begin(signal);
    return null;
  }

  private async hasLaterRules(): Promise<boolean> {
    const checkpoint = await readCheckpoint(this.database).catch(() => null);
    return (checkpoint?.rulesVersion ?? 0) > RULES_VERSION;
  }

  private async lead(token: number, signal: AbortSignal): Promise<void> {
    this.logger.info({ leaseToken: token }, 'This projector holds the lease');
    const term = new AbortController();
    const duties = this.discovery
      .getProviders()
      .flatMap(({ instance }) => (instance instanceof Duty ? [instance] : []));
    const running = duties.map((duty) => supervise(duty, this.logger, term.signal, token));

    const warn = repeatWarning(this.logger, 'Cannot renew the lease of the projector');
    let held = true;
    while (held && !signal.aborted && !(await this.hasLaterRules())) {
      await pause(RENEW_MS, signal);
      // While the database is away nobody else can take over either, and the checkpoint fences this one if they did.
      held = await renewProjectorLease(this.database, token, LEASE_MS).catch((err: unknown) => {
        warn(err);
        return true;
      });
    }
    term.abort();
    await Promise.all(running);
    if (held) await renewProjectorLease(this.database, token, 0).catch(() => false);
    else this.logger.warn('Another projector has taken over');
  }
}
