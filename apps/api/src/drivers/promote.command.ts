import { Command, CommandHandler, type ICommandHandler } from '@nestjs/cqrs';
import { Database } from '#database/database';
import { conflict } from '#domain/deployment/decide/guards';
import { provenForPromotion } from '#domain/deployment/promotion';
import { mergeValues } from '#domain/drivers/values';
import { badInput } from '#domain/errors';
import { freshnessOf } from '#domain/freshness/freshness';
import { splitDeploymentId } from '#domain/identifiers';
import { DAY_MS, SECOND_MS } from '#domain/time';
import { checkParameters } from '#drivers/check-parameters';
import { EnvironmentRepository } from '#drivers/environment.repository';
import { Engine } from '#engine/engine';
import { readGaps } from '#read-models/on-call/report-records';
import { Caller } from '../access/caller.js';
import type * as Schema from '../graphql/schema.generated.js';
import { checkRange } from '../intents/input-text.js';
import { readState } from '../intents/read-state.js';
import { DriverIntents } from './driver-intents.js';
import { parseOrder } from './parse-order.js';

const MAX_SOAK_SECONDS = (90 * DAY_MS) / SECOND_MS;

export class Promote extends Command<Schema.IntentReceipt> {
  constructor(
    readonly caller: Caller,
    readonly input: Schema.PromotionInput,
  ) {
    super();
  }
}

@CommandHandler(Promote)
export class PromoteHandler implements ICommandHandler<Promote> {
  constructor(
    private readonly database: Database,
    private readonly engine: Engine,
    private readonly environments: EnvironmentRepository,
    private readonly intents: DriverIntents,
  ) {}

  async execute({ caller, input }: Promote): Promise<Schema.IntentReceipt> {
    const { scopes } = caller.principal;
    const from = await this.environments.named(input.from, scopes, 'from');
    const to = await this.environments.named(input.to, scopes, 'to');
    if (from.id === to.id) throw badInput('to', 'is the environment that it is promoted from');
    const [source, deploymentId] = [`${from.id}/${input.app}`, `${to.id}/${input.app}`];
    for (const id of [source, deploymentId]) caller.requireDeployment(id, 'app');
    const soakMs = checkRange('soakSeconds', input.soakSeconds ?? 0, 0, MAX_SOAK_SECONDS) * SECOND_MS;
    const patch = checkParameters(input.parameters);
    return this.intents.record({
      ...parseOrder(caller, 'promote', input),
      deploymentId,
      choose: async (current) => {
        const { revision, ...proven } = await this.provenIn(source, soakMs);
        if (revision !== (input.fromRevision ?? revision))
          throw conflict(
            'fromRevision',
            `${source} now runs revision ${revision}, and not ${input.fromRevision}`,
          );
        return {
          ...proven,
          parameters: mergeValues(current?.driver === proven.driver ? current.parameters : {}, patch),
          promotedFrom: { environment: from.name, revision },
        };
      },
    });
  }

  private async provenIn(id: string, ms: number): Promise<ReturnType<typeof provenForPromotion>> {
    const { cluster } = splitDeploymentId(id);
    const ages = await this.engine.readAges(cluster);
    const period = { from: ages.now - ms, to: ages.now };
    const gaps = ms > 0 ? await readGaps(this.database, ages, period) : [];
    const hadGap = gaps.some((gap) => (gap.cluster ?? cluster) === cluster);
    return readState(this.engine, id, (state) =>
      provenForPromotion(state, freshnessOf(ages, cluster), { ms, hadGap }),
    );
  }
}
