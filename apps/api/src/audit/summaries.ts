import type { ClusterFact, ProjectorStalled } from '#domain/cluster/facts';
import { type DeploymentFact, summarize } from '#domain/deployment/facts';
import type { Fact, RecordedEvent } from '#domain/events/envelope';
import { parseStream } from '#domain/events/streams';
import { formatDuration } from '#domain/time';

type SystemFact =
  | ProjectorStalled
  | Fact<'TokenCreated', { name: string; roles: string[] }>
  | Fact<'TokenRevoked' | 'WebhookDeleted', { name: string }>
  | Fact<'WebhookCreated', { name: string; origin: string }>
  | Fact<'SettingsChanged', { changes: { name: string }[] }>;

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
        : `Settings changed: ${data.changes.map(({ name }) => name).join(', ')}`;
  }
}
