import { randomUUID } from 'node:crypto';
import {
  createSourceEventStream,
  execute,
  type ExecutionArgs,
  type ExecutionResult,
  GraphQLError,
} from 'graphql';
import type { ServerOptions, SubscribePayload } from 'graphql-ws';
import type { Identity } from '#access/identity';
import { type Share, withShare } from '#database/connection/shares';
import { CandorError } from '#domain/errors';
import { type CodedError, presentErrors } from '#host/http/errors';
import { Caller } from '../access/caller.js';
import type { MemoryClaim } from '../limits/memory-shares.js';
import type { OpenLimiter } from '../limits/quotas.js';
import type { Endpoint } from './endpoint.js';
import type { Exchange } from './traffic.js';

type Results = AsyncIterableIterator<ExecutionResult>;

interface SharedArgs extends ExecutionArgs {
  token: string;
  share: Share | null;
}

interface Running {
  exchange: Exchange;
  controller: AbortController;
  memory?: MemoryClaim;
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
    execute: (args) => withShare((args as SharedArgs).share, () => execute(args)),
    // Outside the token's share, since the first subscriber starts the feed that all of them follow.
    // It gives changes, not results: `results` executes each in its turn.
    subscribe: (args) => createSourceEventStream(args) as Promise<Results | ExecutionResult>,
    onOperation: (_context, _id, payload, args, result) =>
      Symbol.asyncIterator in result ? this.results(payload, args as SharedArgs, result) : undefined,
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

  private begin(payload: SubscribePayload): SharedArgs | GraphQLError[] {
    const { identity, endpoint } = this;
    const exchange: Exchange = { correlationId: randomUUID(), identity, startedAtMs: performance.now() };
    this.exchanges.set(payload, exchange);
    const memory = identity && endpoint.memory.claim(identity);
    try {
      if (!identity) throw ended();
      endpoint.rate.spend(identity.id);
      const { document, field, kind } = endpoint.admission.admit(payload, memory);
      exchange.field = field;
      const controller = new AbortController();
      this.running.set(payload, { exchange, controller, memory, release: this.places.take(identity.id) });
      endpoint.traffic.subscriptions.inc();
      const caller = new Caller(identity, exchange.correlationId, () => controller.signal);
      return {
        schema: endpoint.schema,
        document,
        variableValues: payload.variables,
        contextValue: { caller },
        token: identity.id,
        share: kind && { owner: identity.id, kind },
      };
    } catch (error) {
      memory?.release();
      return [new GraphQLError('Refused', { originalError: error as Error })];
    }
  }

  private results(payload: SubscribePayload, args: SharedArgs, source: AsyncIterable<unknown>): Results {
    const done = { done: true, value: undefined } as const;
    const changes = source[Symbol.asyncIterator]();
    const running = this.running.get(payload);
    if (running) this.endpoint.traffic.record(running.exchange);
    return {
      next: async () => {
        try {
          const change = await withShare(args.share, () => changes.next());
          if (change.done) return done;
          await this.endpoint.loop.waitForTurn(args.token);
          return { value: await execute({ ...args, rootValue: change.value }) };
        } catch (error) {
          if (this.running.has(payload)) throw error;
          return done;
        }
      },
      // A generator cannot return while it waits, so its signal is aborted first.
      return: async () => {
        this.finish(payload);
        await changes.return?.().catch(() => done);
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
    running.memory?.release();
    running.controller.abort(ended());
    this.endpoint.traffic.subscriptions.dec();
  }
}
