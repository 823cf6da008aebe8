import { randomUUID } from 'node:crypto';
import { type ExecutionArgs, type ExecutionResult, GraphQLError } from 'graphql';
import type { ServerOptions, SubscribePayload } from 'graphql-ws';
import { CandorError } from '#domain/errors';
import { Caller, type Identity } from '../access/caller.js';
import type { OpenLimiter } from '../limits/quotas.js';
import type { Endpoint } from './endpoint.js';
import { type CodedError, presentErrors } from './errors.js';
import type { Exchange } from './traffic.js';

type Results = AsyncIterableIterator<ExecutionResult>;

interface Running {
  exchange: Exchange;
  controller: AbortController;
  release(): void;
}

const ended = (): CandorError =>
  new CandorError('UNAVAILABLE', 'The operation has ended', { reason: 'REQUEST_ENDED' });

/** The operations of one socket. They are kept by payload, as a client may reuse an id before its last use ends. */
export class SocketOperations {
  private readonly running = new Map<SubscribePayload, Running>();
  private readonly exchanges = new WeakMap<SubscribePayload, Exchange>();
  /** Set once the socket's token is checked. The protocol lets no operation in before that. */
  identity: Identity | undefined;

  constructor(
    private readonly endpoint: Endpoint,
    private readonly places: OpenLimiter,
  ) {}

  readonly hooks: ServerOptions = {
    onSubscribe: (_context, _id, payload) => this.begin(payload),
    onOperation: (_context, _id, payload, _args, result) =>
      Symbol.asyncIterator in result ? this.endable(payload, result as Results) : undefined,
    onNext: (_context, _id, payload, _args, { data, errors }) => ({
      data,
      errors: errors && this.present(payload, errors),
    }),
    onError: (_context, _id, payload, errors) => {
      this.finish(payload);
      return this.present(payload, errors);
    },
    onComplete: (_context, _id, payload) => this.finish(payload),
  };

  finishAll(): void {
    this.identity = undefined;
    for (const payload of this.running.keys()) this.finish(payload);
  }

  private begin(payload: SubscribePayload): ExecutionArgs | GraphQLError[] {
    const { identity, endpoint } = this;
    const exchange: Exchange = { correlationId: randomUUID(), identity, startedAtMs: performance.now() };
    this.exchanges.set(payload, exchange);
    try {
      if (!identity) throw ended();
      endpoint.rate.spend(identity.id);
      const { document, field } = endpoint.admission.admit(payload);
      exchange.field = field;
      const controller = new AbortController();
      this.running.set(payload, { exchange, controller, release: this.places.take(identity.id) });
      endpoint.traffic.subscriptions.inc();
      const caller = new Caller(identity, exchange.correlationId, () => controller.signal);
      return {
        schema: endpoint.schema,
        document,
        variableValues: payload.variables,
        contextValue: { caller },
      };
    } catch (error) {
      return [new GraphQLError('Refused', { originalError: error as Error })];
    }
  }

  /** A generator cannot return while it waits, so its signal is aborted first. */
  private endable(payload: SubscribePayload, results: Results): Results {
    const done = { done: true, value: undefined } as const;
    const running = this.running.get(payload);
    if (running) this.endpoint.traffic.record(running.exchange);
    return {
      next: () =>
        results.next().catch((error: Error) => (this.running.has(payload) ? Promise.reject(error) : done)),
      return: async () => {
        this.finish(payload);
        await results.return?.().catch(() => done);
        return done;
      },
      [Symbol.asyncIterator]() {
        return this;
      },
    };
  }

  private present(payload: SubscribePayload, errors: readonly GraphQLError[]): CodedError[] {
    const exchange = this.exchanges.get(payload);
    const presented = presentErrors(errors, exchange?.correlationId ?? '', this.endpoint.logger);
    if (exchange) this.endpoint.traffic.record({ ...exchange, startedAtMs: performance.now() }, presented);
    return presented;
  }

  private finish(payload: SubscribePayload): void {
    const running = this.running.get(payload);
    if (!running) return;
    this.running.delete(payload);
    running.release();
    running.controller.abort(ended());
    this.endpoint.traffic.subscriptions.dec();
  }
}
