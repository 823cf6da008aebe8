import { CommandBus, QueryBus } from '@nestjs/cqrs';
import { Args, Mutation, Query, Resolver } from '@nestjs/graphql';
import { CurrentCaller, type Caller } from '../access/caller.js';
import type {
  ActionInput,
  ApplyTarget,
  IntentInput,
  IntentReceipt,
  Manifests,
  MutationCancelDeploymentArgs,
  MutationRollBackDeploymentArgs,
  MutationSetRepairSuspendedArgs,
  QueryApplyTargetsArgs,
  QueryManifestsArgs,
} from '../graphql/schema.generated.js';
import { GetManifests, ListApplyTargets } from './applier.queries.js';
import { optionalName, optionalRevision } from './input-text.js';
import { RecordIntent } from './record-intent.command.js';
import { TakeAction } from './take-action.command.js';

@Resolver()
export class IntentsResolver {
  constructor(
    private readonly commands: CommandBus,
    private readonly queries: QueryBus,
  ) {}

  @Query()
  manifests(
    @CurrentCaller() caller: Caller,
    @Args() { deploymentId, revision }: QueryManifestsArgs,
  ): Promise<Manifests | null> {
    caller.requireDeployment(deploymentId);
    return this.queries.execute(new GetManifests(deploymentId, revision));
  }

  @Query()
  applyTargets(
    @CurrentCaller() caller: Caller,
    @Args() { cluster, deploymentId }: QueryApplyTargetsArgs,
  ): Promise<ApplyTarget[]> {
    caller.requireCluster(cluster);
    return this.queries.execute(new ListApplyTargets(cluster, deploymentId ?? null));
  }

  @Mutation()
  recordIntent(@CurrentCaller() caller: Caller, @Args('input') input: IntentInput): Promise<IntentReceipt> {
    caller.requireDeployment(input.deploymentId);
    return this.commands.execute(new RecordIntent(caller, input));
  }

  @Mutation()
  retryDeployment(
    @CurrentCaller() caller: Caller,
    @Args('input') input: ActionInput,
  ): Promise<IntentReceipt> {
    return this.act(caller, input, { type: 'retry' });
  }

  @Mutation()
  cancelDeployment(
    @CurrentCaller() caller: Caller,
    @Args() { input, task }: MutationCancelDeploymentArgs,
  ): Promise<IntentReceipt> {
    return this.act(caller, input, { type: 'cancel', task: optionalName('task', task) });
  }

  @Mutation()
  rollBackDeployment(
    @CurrentCaller() caller: Caller,
    @Args() { input, toRevision }: MutationRollBackDeploymentArgs,
  ): Promise<IntentReceipt> {
    return this.act(caller, input, {
      type: 'rollBack',
      toRevision: optionalRevision('toRevision', toRevision, 1),
    });
  }

  @Mutation()
  retireDeployment(
    @CurrentCaller() caller: Caller,
    @Args('input') input: ActionInput,
  ): Promise<IntentReceipt> {
    return this.act(caller, input, { type: 'retire' });
  }

  @Mutation()
  setRepairSuspended(
    @CurrentCaller() caller: Caller,
    @Args() { input, suspended }: MutationSetRepairSuspendedArgs,
  ): Promise<IntentReceipt> {
    return this.act(caller, input, { type: 'suspendRepair', suspended });
  }

  private act(caller: Caller, input: ActionInput, deed: TakeAction['deed']): Promise<IntentReceipt> {
    caller.requireDeployment(input.deploymentId);
    return this.commands.execute(new TakeAction(caller, input, deed));
  }
}
