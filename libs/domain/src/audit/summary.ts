import type { ClusterFact } from '../cluster/facts.js';
import type { DeploymentFact } from '../deployment/facts.js';
import type { RecordedEvent } from '../events/envelope.js';
import { parseStream } from '../events/streams.js';
import { formatDuration } from '../time.js';
import { summarize } from './deployment-summary.js';
import type { SystemFact } from './system-facts.js';

/** An event that this release cannot read must still show in the audit trail, so its type stands in. */
export function summaryOf(event: RecordedEvent): string {
  try {
    const ofDeployment = parseStream(event.stream).kind === 'deployment';
    const summary: string | undefined = ofDeployment
      ? summarize(event as DeploymentFact)
      : summarizeOther(event as ClusterFact | SystemFact);
    return summary ?? event.type;
  } catch {
    return event.type;
  }
}

function summarizeOther({ type, data }: ClusterFact | SystemFact): string | undefined {
  switch (type) {
    case 'AgentRegistered':
      return `Agent ${data.agentVersion} began epoch ${data.epoch}`;
    case 'SnapshotCompleted':
      return `Epoch ${data.epoch} completed a snapshot`;
    case 'SnapshotRequested':
      return data.cause === 'VIEW_DIVERGED'
        ? `The log differed from the view of epoch ${data.epoch}, so a snapshot was requested`
        : `The log may lack reports of epoch ${data.epoch}, so a snapshot was requested`;
    case 'ClockSetBack':
      return `The clock was set back by ${formatDuration(data.byMs)}`;
    case 'ContactLost':
      return `The agent lost sight of the cluster: ${data.detail}`;
    case 'ContactRegained':
      return 'The agent sees the cluster again';
    case 'GapRecorded':
      return `The cluster's evidence was stale for ${formatDuration(data.to - data.from)} (${data.reason})`;
    case 'ClusterRetired':
      return `The cluster was retired${data.why ? `: ${data.why}` : ''}`;
    case 'ProjectorStalled':
      return `The read models were stale for ${formatDuration(data.to - Math.min(data.from, ...Object.values(data.clusters)))}`;
    case 'BadgeCreated':
      return `A public badge was created for ${data.subject}`;
    case 'BadgeRevoked':
      return `A badge of ${data.subject} was revoked`;
    case 'DriverAdded':
      return `Driver ${data.name}@${data.version} was added`;
    case 'EnvironmentCreated':
      return `Environment ${data.name} was created at ${data.scope}`;
    case 'EnvironmentEdited':
      return `Environment ${data.name} had ${data.changes.join(', ')} edited${data.why ? `: ${data.why}` : ''}`;
    case 'EnvironmentRemoved':
      return `Environment ${data.name} was removed`;
    case 'ScopeErased':
      return `Everything in ${data.scope} was erased`;
    case 'TrimStarted':
      return `Retention began to trim the history before ${new Date(data.before).toISOString()}`;
    case 'BaselinesWritten':
      return `Baselines now stand for the events before ${new Date(data.before).toISOString()}`;
    case 'HistoryTrimmed':
      return `The history before ${new Date(data.before).toISOString()} was deleted`;
    case 'StreamErased':
      return 'The cluster was erased';
    case 'EventErased':
      return 'This event was erased';
    case 'MuteCreated':
      return `Notifications about ${data.scope} were muted until ${new Date(data.endsAt).toISOString()}: ${data.why}`;
    case 'MuteRemoved':
      return `The mute of ${data.scope} was ended early`;
    case 'TokenCreated':
      return `Token ${data.name} was created as ${data.roles.join(', ')}`;
    case 'TokenRevoked':
      return `Token ${data.name} was revoked`;
    case 'WebhookCreated':
      return `Webhook ${data.name} was created for ${data.origin}`;
    case 'WebhookDeleted':
      return `Webhook ${data.name} was deleted`;
    case 'SettingsChanged':
      return data.changes.length === 0
        ? 'The settings were first recorded'
        : `Settings changed: ${data.changes.map(({ name, from, to }) => `${name} from ${from ?? 'none'} to ${to}`).join(', ')}`;
  }
}
