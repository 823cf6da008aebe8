import type { LeaseFragment, TaskOrStepFragment } from './operations.generated.js';

export type {
  AuditEventFragment as AuditEvent,
  BackupFragment as Backup,
  CreatedTokenFragment as CreatedToken,
  DeploymentStatusFragment as DeploymentStatus,
  EvidenceReceiptFragment as EvidenceReceipt,
  IntentReceiptFragment as IntentReceipt,
  TaskFragment as Task,
  PodStatusFragment as PodStatus,
  RevisionFragment as Revision,
  RollbackTargetFragment as RollbackTarget,
  ServerInfoFragment as ServerInfo,
  StatusTransitionFragment as StatusTransition,
  TokenFragment as Token,
} from './operations.generated.js';
export type {
  ActionInput,
  BackupInput,
  ClaimInput,
  DeployInput,
  DeploymentFilter,
  DeploymentOrder,
  EventFilter,
  Health,
  IntentInput,
  Owner,
  Phase,
  PodFilter,
  ProgressInput,
  PromotionInput,
  Rejection,
  RestoreInput,
  Role,
  Stage,
  TokenInput,
  WorkKind,
} from './schema.generated.js';

export type Lease = LeaseFragment & Partial<TaskOrStepFragment>;
