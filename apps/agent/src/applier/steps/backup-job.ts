import type { Lease } from '#sdk/types';
import { ApplyRefusal } from '../errors.js';
import type { ObjectApi } from '../object-api.js';
import { isRecord, STEP_ANNOTATION, type KubeObject } from '../objects.js';
import { parseManifests } from '../parse-manifests.js';
import type { RevisionContent } from '../render.js';
import { podsOf } from './step-job.js';

/** A backup's Job comes with its lease. It is run as a step that needs nothing made for it. */
export function backupStep({ revision, taskId, parameters }: Lease): {
  name: string;
  content: RevisionContent;
} {
  const [job] = isRecord(parameters) ? parseManifests(String(parameters.job)) : [];
  if (!job) throw new ApplyRefusal('PLATFORM', 'The backup came with no Job.');
  job.metadata.annotations = { ...job.metadata.annotations, [STEP_ANNOTATION]: 'after' };
  // The source tells this run from that of an earlier backup.
  const content = {
    revision,
    manifests: JSON.stringify(job),
    artifact: null,
    images: [],
    source: `backup ${taskId}`,
  };
  return { name: job.metadata.name, content };
}

/** What its pod wrote to the termination log. */
export async function locationOf(api: ObjectApi, job: KubeObject): Promise<string | undefined> {
  const pod = (await podsOf(api, job)).find(({ status }) => status?.phase === 'Succeeded');
  const messages = (pod?.status?.containerStatuses ?? []).map(({ state }) =>
    state?.terminated?.message?.trim(),
  );
  return messages.find(Boolean);
}
