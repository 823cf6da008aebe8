import { Command, CommandHandler, type ICommandHandler } from '@nestjs/cqrs';
import { ManifestRepository, MANIFESTS_KEPT } from '#database/operational/manifest.repository';
import {
  decideCancel,
  decideRepairSuspension,
  decideRetirement,
  decideRetry,
  decideRollback,
  decideTaskCancel,
} from '#domain/deployment/decide/actions';
import { conflict, requireUnowned } from '#domain/deployment/decide/guards';
import type { Decided } from '#domain/deployment/decide/intent';
import type { DeploymentState } from '#domain/deployment/state';
import { Engine } from '#engine/engine';
import type { OldRevision } from '#engine/write/recall';
import type { Caller } from '../access/caller.js';
import type { ActionInput, IntentReceipt } from '../graphql/schema.generated.js';
import { WorkerPresence } from '../work/worker-presence.js';
import { cleanProse, optionalRevision } from './input-text.js';
import { readState } from './read-state.js';
import { receiptOf } from './receipt.js';

type Deed =
  | { type: 'retry' }
  | { type: 'cancel'; task?: string }
  | { type: 'rollBack'; toRevision?: number }
  | { type: 'retire' }
  | { type: 'suspendRepair'; suspended: boolean };

type Decide = (state: DeploymentState) => Decided;

export class TakeAction extends Command<IntentReceipt> {
  constructor(
    readonly caller: Caller,
    readonly input: ActionInput,
    readonly deed: Deed,
  ) {
    super();
  }
}

@CommandHandler(TakeAction)
export class TakeActionHandler implements ICommandHandler<TakeAction> {
  constructor(
    private readonly engine: Engine,
    private readonly manifests: ManifestRepository,
    private readonly presence: WorkerPresence,
  ) {}

  async execute({ caller, input, deed }: TakeAction): Promise<IntentReceipt> {
    const { deploymentId } = input;
    const origin = { actor: caller.actor('USER', input.onBehalfOf), correlationId: caller.correlationId };
    const decide = await this.decisionFor(caller, input, deed);
    const wanted = deed.type === 'rollBack' ? { revision: deed.toRevision } : undefined;
    if (wanted) await this.requireManifests(deploymentId, decide, wanted);
    return receiptOf(
      this.engine,
      deploymentId,
      await this.engine.deployments.decide(deploymentId, origin, decide, wanted),
    );
  }

  private async decisionFor(caller: Caller, input: ActionInput, deed: Deed): Promise<Decide> {
    const action = {
      why: cleanProse(input.why),
      expectedRevision: optionalRevision('expectedRevision', input.expectedRevision, 0),
    };
    const alive = await this.presence.aliveFor(input.deploymentId);
    const { deadlines } = this.engine.settings;
    return (state) => {
      switch (deed.type) {
        case 'retry':
          return decideRetry(state, action, alive);
        case 'cancel':
          return deed.task === undefined
            ? decideCancel(state, action)
            : decideTaskCancel(state, action, deed.task);
        case 'rollBack':
          return decideRollback(state, { ...action, toRevision: deed.toRevision, deadlines }, alive);
        case 'retire':
          // An operator still can, for a resource that went while no agent ran.
          if (!caller.hasRole('OPERATOR')) requireUnowned(state, 'Delete that instead');
          return decideRetirement(state, action);
        case 'suspendRepair':
          return decideRepairSuspension(state, action, deed.suspended);
      }
    };
  }

  /** A rollback that the applier could only fail is refused before it supersedes anything. */
  private async requireManifests(deploymentId: string, decide: Decide, wanted: OldRevision): Promise<void> {
    const { facts } = await readState(this.engine, deploymentId, decide, wanted);
    const hash = facts.find((fact) => fact.type === 'IntentRecorded')?.data.manifestsHash;
    if (hash === undefined || (await this.manifests.renew(deploymentId, hash, this.engine.clock.now())))
      return;
    throw conflict(
      'toRevision',
      `its manifests are no longer kept (the latest ${MANIFESTS_KEPT} are). Deploy them again`,
    );
  }
}
