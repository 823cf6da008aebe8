import { Command, CommandHandler, type ICommandHandler } from '@nestjs/cqrs';
import { decideRetirement } from '#domain/cluster/decide';
import { decideClusterRetired } from '#domain/deployment/decide/report';
import { badInput } from '#domain/errors';
import { Engine } from '#engine/engine';
import { requireUnknown } from '#engine/ingest/unfoldable';
import type { Origin } from '#engine/write/append-facts';
import { addTo } from '#engine/write/deployment-commands';
import type { ClusterReceipt } from '../graphql/schema.generated.js';

const MAX_WHY_CHARACTERS = 1000;

export class RetireCluster extends Command<ClusterReceipt> {
  constructor(
    readonly name: string,
    readonly why: string | null,
    readonly origin: Origin,
  ) {
    super();
  }
}

@CommandHandler(RetireCluster)
export class RetireClusterHandler implements ICommandHandler<RetireCluster> {
  constructor(private readonly engine: Engine) {}

  /** The agent is fenced first. If the server dies before the deployments follow, a repeat finishes the job. */
  async execute({ name, why, origin }: RetireCluster): Promise<ClusterReceipt> {
    if (why && why.length > MAX_WHY_CHARACTERS)
      throw badInput('why', `may have at most ${MAX_WHY_CHARACTERS} characters`);
    const { clusters, deployments } = this.engine;
    const fenced = await clusters.decide(name, origin, (state, context) =>
      decideRetirement(state, why, context),
    );
    const removed = await deployments.decideEach(await deployments.candidates(name), origin, (state, now) =>
      decideClusterRetired(state, { now, why }),
    );
    await requireUnknown(this.engine, name, removed.unfoldable);
    return { name, cursor: addTo(removed, fenced).cursor };
  }
}
