import { BaseClient, type RequestOptions } from './base-client.js';
import * as documents from './operations.generated.js';
import { paginate } from './paging.js';
import type * as Api from './types.js';
import type { WaitResult } from './wait/result.js';
import type { WaitFor, WaitOptions } from './wait/wait.js';

export interface ListOptions extends RequestOptions {
  /** The default is all. */
  limit?: number | undefined;
}

export interface TimelineOptions extends ListOptions {
  newestFirst?: boolean | undefined;
}

/** Typed access to Candor. Lists are async iterables that fetch their pages on demand. */
export class CandorClient extends BaseClient {
  async server(options?: RequestOptions): Promise<Api.ServerInfo> {
    return (await this.request(documents.ServerDocument, {}, options)).server;
  }

  /** `at` reads a past instant. `atLeast`, a receipt's cursor, waits until that write shows. */
  async deploymentStatus(
    id: string,
    { at, atLeast, ...options }: RequestOptions & { at?: Date | undefined; atLeast?: string | null } = {},
  ): Promise<Api.DeploymentStatus | null> {
    const variables = { id, at: at?.toISOString(), atLeast };
    return (await this.request(documents.DeploymentStatusDocument, variables, options)).deploymentStatus;
  }

  deploymentStatuses(
    filter: Api.DeploymentFilter = {},
    { limit, order = 'ID', ...options }: ListOptions & { order?: Api.DeploymentOrder } = {},
  ): AsyncGenerator<Api.DeploymentStatus, void> {
    return paginate(
      (page) => this.request(documents.DeploymentStatusesDocument, { filter, order, ...page }, options),
      limit,
    );
  }

  podStatuses(
    filter: Api.PodFilter = {},
    { limit, ...options }: ListOptions = {},
  ): AsyncGenerator<Api.PodStatus, void> {
    return paginate(
      (page) => this.request(documents.PodStatusesDocument, { filter, ...page }, options),
      limit,
    );
  }

  statusHistory(
    deploymentId: string,
    { limit, newestFirst, ...options }: TimelineOptions = {},
  ): AsyncGenerator<Api.StatusTransition, void> {
    return paginate(
      (page) =>
        this.request(documents.StatusHistoryDocument, { deploymentId, newestFirst, ...page }, options),
      limit,
    );
  }

  /** Newest first. */
  revisions(
    deploymentId: string,
    { limit, ...options }: ListOptions = {},
  ): AsyncGenerator<Api.Revision, void> {
    return paginate(
      (page) => this.request(documents.RevisionsDocument, { deploymentId, ...page }, options),
      limit,
    );
  }

  /** Newest first. */
  tasks(deploymentId: string, { limit, ...options }: ListOptions = {}): AsyncGenerator<Api.Task, void> {
    return paginate(
      (page) => this.request(documents.TasksDocument, { deploymentId, ...page }, options),
      limit,
    );
  }

  async task(deploymentId: string, id: number, options?: RequestOptions): Promise<Api.Task | null> {
    return (await this.request(documents.TaskDocument, { deploymentId, id }, options)).task;
  }

  /** Jobs and bare pods that ended and were then deleted, and so are in no list. */
  async cleanedUpRuns(
    filter: { stack?: string; ids?: string[] },
    options?: RequestOptions,
  ): Promise<Api.DeploymentStatus[]> {
    return (await this.request(documents.CleanedUpRunsDocument, filter, options)).cleanedUpRuns;
  }

  /** Newest first. The first is the default of `rollBackDeployment`. */
  async rollbackTargets(deploymentId: string, options?: RequestOptions): Promise<Api.RollbackTarget[]> {
    return (await this.request(documents.RollbackTargetsDocument, { deploymentId }, options)).rollbackTargets;
  }

  events(
    filter: Api.EventFilter = {},
    { limit, newestFirst, ...options }: TimelineOptions = {},
  ): AsyncGenerator<Api.AuditEvent, void> {
    return paginate(
      (page) => this.request(documents.EventsDocument, { filter, newestFirst, ...page }, options),
      limit,
    );
  }

  /** Changes from now on. When it throws, what it yielded is no longer proven: subscribe and read again. */
  async *deploymentStatusChanged(
    filter: Api.DeploymentFilter = {},
    options: { signal?: AbortSignal | undefined; onConnected?: () => void } = {},
  ): AsyncGenerator<Api.DeploymentStatus, void> {
    for await (const result of this.subscribe(
      documents.DeploymentStatusChangedDocument,
      { filter },
      options,
    )) {
      yield result.deploymentStatusChanged;
    }
  }

  async recordIntent(input: Api.IntentInput, options?: RequestOptions): Promise<Api.IntentReceipt> {
    return (await this.request(documents.RecordIntentDocument, { input }, options)).receipt;
  }

  async retryDeployment(input: Api.ActionInput, options?: RequestOptions): Promise<Api.IntentReceipt> {
    return (await this.request(documents.RetryDeploymentDocument, { input }, options)).receipt;
  }

  async cancelDeployment(
    { task, ...input }: Api.ActionInput & { task?: string | undefined },
    options?: RequestOptions,
  ): Promise<Api.IntentReceipt> {
    return (await this.request(documents.CancelDeploymentDocument, { input, task }, options)).receipt;
  }

  async rollBackDeployment(
    { toRevision, ...input }: Api.ActionInput & { toRevision?: number | undefined },
    options?: RequestOptions,
  ): Promise<Api.IntentReceipt> {
    return (await this.request(documents.RollBackDeploymentDocument, { input, toRevision }, options)).receipt;
  }

  async retireDeployment(input: Api.ActionInput, options?: RequestOptions): Promise<Api.IntentReceipt> {
    return (await this.request(documents.RetireDeploymentDocument, { input }, options)).receipt;
  }

  async setRepairSuspended(
    { suspended, ...input }: Api.ActionInput & { suspended: boolean },
    options?: RequestOptions,
  ): Promise<Api.IntentReceipt> {
    return (await this.request(documents.SetRepairSuspendedDocument, { input, suspended }, options)).receipt;
  }

  async deployWithDriver(input: Api.DeployInput, options?: RequestOptions): Promise<Api.IntentReceipt> {
    return (await this.request(documents.DeployWithDriverDocument, { input }, options)).receipt;
  }

  async promote(input: Api.PromotionInput, options?: RequestOptions): Promise<Api.IntentReceipt> {
    return (await this.request(documents.PromoteDocument, { input }, options)).receipt;
  }

  /** The receipt's `taskId` is the backup's id. */
  async backUp(input: Api.BackupInput, options?: RequestOptions): Promise<Api.IntentReceipt> {
    return (await this.request(documents.BackUpDocument, { input }, options)).receipt;
  }

  async restore(input: Api.RestoreInput, options?: RequestOptions): Promise<Api.IntentReceipt> {
    return (await this.request(documents.RestoreDocument, { input }, options)).receipt;
  }

  /** Newest first. */
  backups(deploymentId: string, { limit, ...options }: ListOptions = {}): AsyncGenerator<Api.Backup, void> {
    return paginate(
      (page) => this.request(documents.BackupsDocument, { deploymentId, ...page }, options),
      limit,
    );
  }

  async backup(deploymentId: string, id: number, options?: RequestOptions): Promise<Api.Backup | null> {
    return (await this.request(documents.BackupDocument, { deploymentId, id }, options)).backup;
  }

  /** The gate of `candor wait`. Only the outcome `PROVEN` is a pass; `WAITING` means that time ran out. */
  async wait(target: WaitFor, options: WaitOptions = {}): Promise<WaitResult> {
    // Loaded on demand, so that a client that never waits starts faster.
    return (await import('./wait/wait.js')).wait(this, target, options);
  }

  async createToken(input: Api.TokenInput, options?: RequestOptions): Promise<Api.CreatedToken> {
    return (await this.request(documents.CreateTokenDocument, { input }, options)).createToken;
  }

  async tokens(options?: RequestOptions): Promise<Api.Token[]> {
    return (await this.request(documents.TokensDocument, {}, options)).tokens;
  }

  async revokeToken(id: string, options?: RequestOptions): Promise<Api.Token> {
    return (await this.request(documents.RevokeTokenDocument, { id }, options)).revokeToken;
  }

  /** Null when there is no work. */
  async claimWork(input: Api.ClaimInput, options?: RequestOptions): Promise<Api.Lease | null> {
    if (input.kind === 'TASK' || input.kind === 'STEP')
      return (await this.request(documents.ClaimTaskOrStepDocument, { input }, options)).lease;
    return (await this.request(documents.ClaimWorkDocument, { input }, options)).lease;
  }

  async renewLease(token: string, options?: RequestOptions): Promise<Api.EvidenceReceipt> {
    return (await this.request(documents.RenewLeaseDocument, { token }, options)).receipt;
  }

  async reportProgress(input: Api.ProgressInput, options?: RequestOptions): Promise<Api.EvidenceReceipt> {
    return (await this.request(documents.ReportProgressDocument, { input }, options)).receipt;
  }
}
