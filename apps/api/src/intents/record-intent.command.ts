import { Command, CommandHandler, type ICommandHandler } from '@nestjs/cqrs';
import { ManifestRepository } from '#database/operational/manifest.repository';
import { decideIntent, decideTask, taskIdOf, type Decided } from '#domain/deployment/decide/intent';
import { manifestsInUse } from '#domain/deployment/queries';
import type { DeploymentState } from '#domain/deployment/state';
import { Engine } from '#engine/engine';
import type { Caller } from '../access/caller.js';
import type { IntentInput, IntentReceipt } from '../graphql/schema.generated.js';
import { WorkerPresence } from '../work/worker-presence.js';
import { optionalName } from './input-text.js';
import { parseIntent } from './parse-intent.js';
import { readState } from './read-state.js';
import { receiptOf } from './receipt.js';

export class RecordIntent extends Command<IntentReceipt> {
  constructor(
    readonly caller: Caller,
    readonly input: IntentInput,
  ) {
    super();
  }
}

@CommandHandler(RecordIntent)
export class RecordIntentHandler implements ICommandHandler<RecordIntent> {
  constructor(
    private readonly engine: Engine,
    private readonly manifests: ManifestRepository,
    private readonly presence: WorkerPresence,
  ) {}

  async execute({ caller, input }: RecordIntent): Promise<IntentReceipt> {
    const { engine } = this;
    const { deploymentId, manifests } = input;
    const intent = parseIntent(input, engine.settings.deadlines);
    const origin = {
      actor: caller.actor('USER', input.onBehalfOf),
      correlationId: optionalName('correlationId', input.correlationId) ?? caller.correlationId,
    };
    const alive = await this.presence.aliveFor(deploymentId);
    const wanted = { key: intent.idempotency?.key };
    const decide = (state: DeploymentState): Decided =>
      'task' in intent ? decideTask(state, intent, alive) : decideIntent(state, intent, alive);

    if (manifests != null && 'manifestsHash' in intent && intent.manifestsHash !== undefined) {
      // They are stored first, so that no applier finds work without them; and only if the intent would stand.
      const inUse = await readState(
        engine,
        deploymentId,
        (state) => {
          decide(state);
          return manifestsInUse(state);
        },
        wanted,
      );
      await this.manifests.store({
        deploymentId,
        hash: intent.manifestsHash,
        content: manifests,
        storedAt: engine.clock.now(),
      });
      await this.manifests.dropOld(deploymentId, inUse);
    }
    let taskId: number | null = null;
    const decideAndNote = (state: DeploymentState): Decided => {
      if ('task' in intent) taskId = taskIdOf(state, intent);
      return decide(state);
    };
    const receipt = await receiptOf(
      engine,
      deploymentId,
      await engine.deployments.decide(deploymentId, origin, decideAndNote, wanted),
    );
    return { ...receipt, taskId };
  }
}
