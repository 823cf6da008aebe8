import { type IQueryHandler, Query, QueryHandler } from '@nestjs/cqrs';
import type { Selection, StatusFilter } from '#database/read-models/status-filter';
import { rollUpSelection } from '#database/read-models/tallies';
import type { Scopes } from '#domain/access/principal';
import type { RollUp } from '#domain/status/roll-up';
import { Host } from '#host/host';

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
  constructor(private readonly host: Host) {}

  async execute({ filter, scopes }: RollUpHealth): Promise<SelectedRollUp> {
    const selection = { filter, scopes, ages: await this.host.readAges(filter.cluster) };
    return { ...(await rollUpSelection(this.host.database, selection)), selection };
  }
}
