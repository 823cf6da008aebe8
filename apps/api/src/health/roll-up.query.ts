import { type IQueryHandler, Query, QueryHandler } from '@nestjs/cqrs';
import { Database } from '#database/database';
import type { Scopes } from '#domain/access/principal';
import type { RollUp } from '#domain/status/roll-up';
import { Engine } from '#engine/engine';
import type { Selection, StatusFilter } from '#read-models/statuses/status-filter';
import { rollUpSelection } from '#read-models/statuses/tallies';

/** It keeps its selection, so that the fields below it read the same deployments at the same instant. */
export interface SelectedRollUp extends RollUp {
  selection: Selection;
}

export class RollUpHealth extends Query<SelectedRollUp> {
  constructor(
    readonly filter: StatusFilter,
    readonly scopes: Scopes,
  ) {
    super();
  }
}

@QueryHandler(RollUpHealth)
export class RollUpHealthHandler implements IQueryHandler<RollUpHealth> {
  constructor(
    private readonly database: Database,
    private readonly engine: Engine,
  ) {}

  async execute({ filter, scopes }: RollUpHealth): Promise<SelectedRollUp> {
    const selection = { filter, scopes, ages: await this.engine.readAges(filter.cluster) };
    return { ...(await rollUpSelection(this.database, selection)), selection };
  }
}
