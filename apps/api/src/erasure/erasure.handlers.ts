import {
  Command,
  CommandHandler,
  type ICommandHandler,
  type IQueryHandler,
  Query,
  QueryHandler,
} from '@nestjs/cqrs';
import { Database } from '#database/database';
import { Engine } from '#engine/engine';
import type { Origin } from '#engine/write/append-facts';
import { erase, previewErasure } from '#erasure/erase';
import type { Plan } from '#erasure/plan';
import type { Order } from '#erasure/redact';
import type { Erasure } from '../graphql/schema.generated.js';

export class PreviewErasure extends Query<Erasure> {
  constructor(readonly order: Order) {
    super();
  }
}

@QueryHandler(PreviewErasure)
export class PreviewErasureHandler implements IQueryHandler<PreviewErasure> {
  constructor(
    private readonly database: Database,
    private readonly engine: Engine,
  ) {}

  async execute({ order }: PreviewErasure): Promise<Erasure> {
    return describe(await previewErasure(this.database, this.engine, order));
  }
}

export class EraseScope extends Command<Erasure> {
  constructor(
    readonly order: Order,
    readonly origin: Origin,
  ) {
    super();
  }
}

@CommandHandler(EraseScope)
export class EraseScopeHandler implements ICommandHandler<EraseScope> {
  constructor(
    private readonly database: Database,
    private readonly engine: Engine,
  ) {}

  async execute({ order, origin }: EraseScope): Promise<Erasure> {
    return describe(await erase(this.database, this.engine, order, origin));
  }
}

function describe(plan: Plan): Erasure {
  const names = (things: { name: string }[]): string[] => things.map(({ name }) => name);
  return {
    ...plan,
    tokens: names(plan.tokens),
    webhooks: names(plan.webhooks),
    badges: names(plan.badges),
    mutes: names(plan.mutes),
    environments: names(plan.environments),
  };
}
