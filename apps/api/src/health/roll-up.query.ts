import { Query, QueryHandler, type IQueryHandler } from '@nestjs/cqrs';
import { Database } from '#database/database';
import type { Scopes } from '#domain/access/principal';
import type { RollUp } from '#domain/status/roll-up';
import type { Selection, StatusFilter } from '#read-models/statuses/status-filter';
import { rollUpSelection } from '#read-models/statuses/tallies';
import { AgesReader } from '../statuses/ages-reader.js';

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
    private readonly agesReader: AgesReader,
  ) {}

  async execute({ filter, scopes }: RollUpHealth): Promise<SelectedRollUp> {
    const selection = {
      filter,
      scopes,
      ages: await this.agesReader.read({ cluster: filter.cluster, scopes }),
    };
    return { ...(await rollUpSelection(this.database, selection)), selection };
  }
}
