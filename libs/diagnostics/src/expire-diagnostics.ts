import { Injectable } from '@nestjs/common';
import { Logger } from '#config/logger';
import { SECOND_MS } from '#domain/time';
import { Clock } from '#engine/clock';
import { Duty } from '#host/duty';
import { pause } from '#timing/pause';
import { DiagnosticsQueue } from './diagnostics-queue.js';
import { DiagnosticsRepository } from './diagnostics.repository.js';

const LONGEST_PAUSE_MS = 5 * SECOND_MS;

/** Closes requests that no agent answered, and deletes bundles that have had their time. */
@Injectable()
export class ExpireDiagnostics extends Duty {
  constructor(
    private readonly clock: Clock,
    private readonly logger: Logger,
    private readonly queue: DiagnosticsQueue,
    private readonly requests: DiagnosticsRepository,
  ) {
    super();
  }

  async run(signal: AbortSignal): Promise<void> {
    const { clock, queue, requests } = this;
    const { timeoutMs, keepMs } = queue.settings;
    while (!signal.aborted) {
      for (const request of await requests.expireUnanswered(clock.now())) {
        await queue
          .recordOutcome(request, 'EXPIRED', { kind: 'SWEEPER', name: 'diagnostics' })
          .catch((error: unknown) =>
            this.logger.warn({ err: error, id: request.id }, 'cannot record an expired request'),
          );
      }
      await requests.deleteExpired(clock.now());
      await pause(Math.min(LONGEST_PAUSE_MS, timeoutMs / 2, keepMs / 2), signal);
    }
  }
}
