import type { DeploymentFact, TemplateChange } from '../deployment/facts.js';
import { describeVersion, type DriverContent } from '../drivers/driver-content.js';
import { describePod, describeResource } from '../evidence/describe.js';
import { APPLIER_MANAGER, type BindingMethod } from '../revisions/workloads.js';
import { formatDuration } from '../time.js';
import type { AbandonCause, WorkFact, WorkRef } from '../work/facts.js';

const BOUND_BY: Record<BindingMethod, string> = {
  ANNOTATION: 'by its revision annotation',
  SOURCE: 'by its source',
  IMAGES: 'by its images',
  UNCHANGED: 'as the intent changes nothing',
  TEMPLATE: 'by the template that it rolls back to',
  RECREATED: 'again, after it was recreated',
  DISCOVERY: 'as part of the same change',
};

const ABANDONED: Record<AbandonCause, string> = {
  NO_WORKER: 'no worker was there to take it',
  QUEUED: 'it waited too long in the queue',
  WORKER_LOST: 'its worker was lost',
  TIMED_OUT: 'it ran past its deadline',
};

const words = (constant: string): string => constant.toLowerCase().replaceAll('_', ' ');
const because = (why: string | undefined): string => (why ? `: ${why}` : '');
const changedBy = ({ manager }: TemplateChange): string => (manager ? ` by ${manager}` : '');

/** One line for operators. It may hold names and text from users, workers and the cluster. */
export function summarize(fact: DeploymentFact): string {
  switch (fact.type) {
    case 'IntentRecorded': {
      const { revision, rollback, driver, source, why } = fact.data;
      const origin = rollback
        ? `, rolling back to ${rollback.of}`
        : driver
          ? describeDriverIntent(driver)
          : source
            ? ` from ${source}`
            : '';
      return `Revision ${revision} was declared${origin}${because(why)}`;
    }
    case 'StreamErased':
      return 'The deployment was erased';
    case 'ReportSkipped':
      return 'A server that could not read this deployment skipped a report';
    case 'DeadlinesMoved': {
      const { byMs } = fact.data;
      return `The clock stepped ${byMs < 0 ? 'back' : 'forward'} by ${formatDuration(Math.abs(byMs))}, and deadlines moved with it`;
    }
    case 'TaskRequested':
      return `Task ${fact.data.task} was requested`;
    case 'RevisionDiscovered':
      if (fact.data.manager === APPLIER_MANAGER)
        return `Revision ${fact.data.revision} is a change that Candor's applier made`;
      return `Revision ${fact.data.revision} was discovered, from a change${changedBy(fact.data)}`;
    case 'RevisionBound': {
      const { revision, workload, by } = fact.data;
      return `Revision ${revision} was bound to ${workload.kind}/${workload.name} ${BOUND_BY[by]}`;
    }
    case 'UnaccountedChangeSeen':
      return `A change${changedBy(fact.data)} that revision ${fact.data.revision} does not account for was seen`;
    case 'RevisionRetried':
      return `Revision ${fact.data.revision} was retried${because(fact.data.why)}`;
    case 'RevisionCancelled':
      return `Revision ${fact.data.revision} was cancelled${because(fact.data.why)}`;
    case 'RetirementRequested':
      return `The deployment was retired${because(fact.data.why)}`;
    case 'RepairSuspensionChanged':
      return `Drift repair was ${fact.data.suspended ? 'suspended' : 'resumed'}${because(fact.data.why)}`;
    case 'DeploymentRemoved':
      return `The deployment left the lists (${words(fact.data.cause)})${because(fact.data.why)}`;
    case 'EvidenceOverdue':
      return `Revision ${fact.data.revision} is overdue in the cluster, and only the agent can say whether it is missing`;
    case 'ResourceObserved':
      return describeResource(fact.data.resource);
    case 'ResourceRemoved':
      return `${fact.data.kind}/${fact.data.name} is gone`;
    case 'PodObserved':
      return describePod(fact.data.pod);
    case 'PodRemoved':
      return `Pod ${fact.data.name} is gone`;
    case 'BlindSpotsChanged': {
      const spots = fact.data.blindSpots.map(({ kind, cause }) => `${kind} (${words(cause)})`);
      return spots.length > 0
        ? `The agent cannot see ${spots.join(', ')}`
        : 'The agent sees everything again';
    }
    case 'DeadlineReached':
      return 'A wait ended with no change in the cluster, so the status was judged again';
    case 'DiagnosticsRequested':
      return `Diagnostics were requested${fact.data.automatic ? ' after a failure' : ''}`;
    case 'DiagnosticsFinished':
      return `Diagnostics ended as ${words(fact.data.state)}`;
    case 'DriftRepaired':
      return `Drift was repaired in ${fact.data.objects.map(({ object }) => object).join(', ')}`;
    default:
      return summarizeWork(fact);
  }
}

function describeDriverIntent(content: DriverContent): string {
  const { promotedFrom, restoredFrom } = content;
  const promoted = promotedFrom ? `, promoted from ${promotedFrom.environment}` : '';
  return ` as ${describeVersion(content)}${restoredFrom ? `, restoring backup ${restoredFrom.backup}` : promoted}`;
}

function nameOf({ kind, task, step, revision }: WorkRef): string {
  if (step !== undefined) return `Step ${step} of revision ${revision}`;
  return task === undefined ? `The ${words(kind)} of revision ${revision}` : `Task ${task}`;
}

function summarizeWork(fact: WorkFact): string {
  const work = nameOf(fact.data);
  switch (fact.type) {
    case 'WorkQueued':
      return `${work} was queued`;
    case 'QueueChecked':
      return `${work} still waits, ${fact.data.workersAlive ? 'as workers are busy' : 'with no worker alive'}`;
    case 'WorkClaimed':
      return `${work} was claimed by ${fact.data.worker}, attempt ${fact.data.attempt}`;
    case 'LeaseRenewed':
      return `${work} had its lease renewed`;
    case 'WorkSucceeded':
      return `${work} succeeded${because(fact.data.artifact)}`;
    case 'WorkFailed':
      return `${work} failed${because(fact.data.detail?.split('\n', 1)[0])}`;
    case 'LeaseLost':
      return `${work} lost its worker, ${fact.data.worker}`;
    case 'WorkRequeued':
      return `${work} was queued again, for attempt ${fact.data.attempt}`;
    case 'WorkAbandoned':
      return `${work} was given up: ${ABANDONED[fact.data.cause]}`;
    case 'WorkCancelled':
      return `${work} was cancelled${fact.data.cause === 'CANCELLED' ? '' : ` (${words(fact.data.cause)})`}`;
    case 'EvidenceRefused': {
      const { worker, evidence, rejection } = fact.data;
      const what = evidence === 'RENEWAL' ? 'a renewal' : `a report that it ${words(evidence)}`;
      return `${work} got ${what} from ${worker}, which was refused (${words(rejection)})`;
    }
  }
}
