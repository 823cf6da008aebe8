import type { Lease } from '#sdk/types';
import { Convergence } from '../converge.js';
import { ApplyRefusal } from '../errors.js';
import type { HeldInventory } from '../held-inventory.js';
import { imagesOf } from '../images.js';
import { isAmong, nextInventory, withStaged } from '../inventory.js';
import {
  CONTENT_ANNOTATION,
  isRecord,
  refOf,
  STEP_ANNOTATION,
  type KubeObject,
  type Owner,
} from '../objects.js';
import { render, renderStep, type RevisionContent } from '../render.js';
import { confirmLease } from '../under-lease.js';
import type { Workplace } from '../workplace.js';
import { endOf, isRunning, readStepJobs } from './step-job.js';

/** Tells one run of a step from the next, so that it is started once however often its lease is lost. */
const RUN_ANNOTATION = 'candor/run';

/** Gives the step's Job, which may have begun under an earlier lease. Null while an earlier step still runs. */
export async function startStep(
  place: Workplace,
  held: HeldInventory,
  lease: Lease,
  content: RevisionContent,
): Promise<KubeObject | null> {
  const { api } = place;
  const { owner } = held;
  const job = jobOf(owner, lease, content);
  const annotationOf = ({ metadata }: KubeObject, key: string): string | undefined =>
    metadata.annotations?.[key];
  const objects = annotationOf(job, STEP_ANNOTATION) === 'before' ? render(owner, content) : [];
  const convergence = new Convergence(api, held, nextInventory(held.value, content.revision, objects));

  const live = await convergence.readOwn(job);
  const isSame = (other: KubeObject, key: string): boolean =>
    annotationOf(other, key) === annotationOf(job, key);
  // Only a Job that has failed is run again, and only once that failure is on record.
  if (
    live &&
    isSame(live, CONTENT_ANNOTATION) &&
    (isSame(live, RUN_ANNOTATION) || endOf(live)?.type !== 'Failed')
  )
    return live;

  const known = await readStepJobs(api, held);
  const outdated = known.filter((each) => !isSame(each, CONTENT_ANNOTATION));
  for (const earlier of [...outdated, ...(live ? [live] : [])])
    if (await isRunning(api, earlier)) return null;

  // A migration must not run for a revision that the cluster would then refuse.
  await convergence.dryRunAll();
  const needed = objects.filter((object) => imagesOf(object).length === 0);
  const stagedBefore = held.value?.staged;
  await confirmLease(place, lease);
  await held.write(withStaged(held.value, needed, job));
  // A retry may still have to find how a step ended, so a backup deletes only the Jobs of backups.
  const spent = outdated.filter(
    (each) => lease.task === null || annotationOf(each, 'candor/job') === 'backup',
  );
  for (const earlier of spent) await convergence.prune(refOf(earlier));
  // Nothing serves from what an earlier step staged, and this revision may be the one that mends it.
  for (const object of needed)
    if (isAmong(refOf(object), stagedBefore) || !(await convergence.readOwn(object)))
      await convergence.apply(object);

  const inTheWay = await convergence.readOwn(job);
  // A cancellation writes no inventory, so only the lease tells of it.
  await confirmLease(place, lease);
  await held.assertCurrent();
  if (inTheWay) await api.remove(owner.namespace, inTheWay);
  const started = await api.apply(owner.namespace, job, null);

  const gone = new Set([...spent, job].map(({ metadata }) => metadata.name));
  const left = known.flatMap((each) => (gone.has(each.metadata.name) ? [] : refOf(each)));
  if (held.value) await held.write({ ...held.value, stepJobs: [...left, refOf(job)] });
  return started;
}

function jobOf(owner: Owner, { step, stepFailures }: Lease, content: RevisionContent): KubeObject {
  const job = renderStep(owner, content, step ?? '');
  if (!job) throw new ApplyRefusal('USER', `The manifests have no step ${step}.`);
  // An applier that was away must still find how it ended.
  const { ttlSecondsAfterFinished, ...spec } = isRecord(job.spec) ? job.spec : {};
  const annotations = {
    ...job.metadata.annotations,
    [RUN_ANNOTATION]: `${job.metadata.annotations?.[CONTENT_ANNOTATION]}-${stepFailures ?? 0}`,
    // The lease speaks for it. As a workload, it would be taken for the revision's arrival.
    'candor/ignore': 'true',
  };
  return { ...job, metadata: { ...job.metadata, annotations }, spec };
}
