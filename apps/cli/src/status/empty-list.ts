import type { CandorClient } from '#sdk/client';
import { oneLine } from '../output/print.js';
import { ClusterSightDocument } from './empty-list.generated.js';

/** An empty list must not pass for an empty cluster when the agent is silent or may not look. */
export async function explainEmptyList(
  client: CandorClient,
  filter: { filtered: boolean; cluster?: string },
): Promise<string> {
  const { clusters } = await client.request(ClusterSightDocument, {});
  const asked = clusters.filter(({ name }) => name === (filter.cluster ?? name));
  const doubts = asked.flatMap(({ name, freshness, unreadableKinds }) => {
    if (freshness !== 'FRESH') return `The cluster ${name} is not reporting.`;
    return unreadableKinds.length > 0
      ? oneLine(`The agent of ${name} may not read ${unreadableKinds.join(', ')}.`)
      : [];
  });
  if (filter.cluster !== undefined && asked.length === 0)
    doubts.push(`No agent has reported for the cluster ${oneLine(filter.cluster)}.`);
  if (filter.filtered) return ['No deployment matches.', ...doubts].join('\n');
  if (clusters.length === 0) return 'No deployments yet. Connect a cluster with "candor cluster add NAME".';
  return ['No deployments were seen.', ...doubts].join('\n');
}
