import { splitDeploymentId } from '#domain/identifiers';
import type { CandorClient } from '#sdk/client';
import type { IntentInput, IntentReceipt } from '#sdk/types';
import { nearest } from '../status/near-matches.js';
import { ClusterNamesDocument } from './cautions.generated.js';

const LOOKUP_TIMEOUT_MS = 3000;

/** What is allowed in an intent, and yet is most often a slip that would show only at a deadline, minutes later. */
export async function cautionsFor(
  client: CandorClient,
  intent: IntentInput,
  { revision, cursor }: IntentReceipt,
): Promise<string[]> {
  const { deploymentId, manifests, images, source, work, unchanged } = intent;
  const cautions = await unknownCluster(client, splitDeploymentId(deploymentId).cluster, cursor);
  if (!(manifests || images || source || work || unchanged)) {
    cautions.push(
      `with no -f, --image or --source, only a workload annotated candor/revision=${revision} can prove this revision.`,
    );
  }
  return cautions;
}

/** A token for any cluster's namespace sees a cluster only through a deployment of its own, so the intent must show. */
async function unknownCluster(
  client: CandorClient,
  cluster: string,
  atLeast: string | null,
): Promise<string[]> {
  const found = await client
    .request(ClusterNamesDocument, { atLeast }, { timeoutMs: LOOKUP_TIMEOUT_MS })
    .catch(() => null);
  const names = found?.clusters.map(({ name }) => name);
  if (!names || names.includes(cluster)) return [];
  const near = nearest(cluster, names);
  const suggestion = near.length > 0 ? ` Did you mean ${near.join(' or ')}?` : '';
  return [`no agent has reported for the cluster ${cluster}.${suggestion}`];
}
