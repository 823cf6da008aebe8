import { Injectable } from '@nestjs/common';
import { Counter, Gauge, Histogram, Registry } from 'prom-client';
import type { Identity } from '#access/identity';
import { Logger } from '#config/logger';
import { SECOND_MS } from '#domain/time';
import type { CodedError } from '#host/http/errors';

export interface Exchange {
  correlationId: string;
  identity?: Identity;
  /** The operation's first field; unset for a request that was refused before it was understood. */
  field?: string;
  /** By `performance.now()`. */
  startedAtMs: number;
}

/** Counts and logs what the API answered. It keeps no arguments or messages, which can hold secrets. */
@Injectable()
export class Traffic {
  readonly subscriptions: Gauge;
  readonly slowSubscribers: Counter;
  private readonly requests: Counter<'field' | 'code'>;
  private readonly durations: Histogram<'field'>;

  constructor(
    private readonly logger: Logger,
    metrics: Registry,
  ) {
    const registers = [metrics];
    this.requests = new Counter({
      name: 'candor_api_requests_total',
      help: 'GraphQL requests, by their first field and their error code or OK.',
      labelNames: ['field', 'code'],
      registers,
    });
    this.durations = new Histogram({
      name: 'candor_api_request_seconds',
      help: 'Time to answer a GraphQL request, long polls included.',
      labelNames: ['field'],
      buckets: [0.005, 0.025, 0.1, 0.5, 2.5, 10],
      registers,
    });
    this.subscriptions = new Gauge({
      name: 'candor_api_subscriptions',
      help: 'Open subscriptions.',
      registers,
    });
    this.slowSubscribers = new Counter({
      name: 'candor_api_slow_subscribers_total',
      help: 'Sockets that were dropped because they did not read what they were sent.',
      registers,
    });
  }

  record(
    { correlationId, identity, field = 'none', startedAtMs }: Exchange,
    errors?: readonly CodedError[],
  ): void {
    const ms = performance.now() - startedAtMs;
    const { code = 'OK', reason } = errors?.[0]?.extensions ?? {};
    this.requests.inc({ field, code });
    this.durations.observe({ field }, ms / SECOND_MS);
    // A flood that the rate limit stops must not go on to flood the log.
    const level = code === 'OK' || reason === 'RATE' ? 'debug' : 'info';
    if (!this.logger.isLevelEnabled(level)) return;
    const line = { correlationId, caller: identity?.name, field, code, reason, ms: Math.round(ms) };
    this.logger[level](line, code === 'OK' ? 'Answered a request' : 'Refused a request');
  }
}
