import { parseAllDocuments } from 'yaml';
import type { Step } from '#domain/catalogue/vocabulary';
import { DRIVER_JOBS, type DriverContent, type DriverJob } from '#domain/drivers/driver-content';
import type { Values } from '#domain/drivers/values';
import { badInput, CandorError } from '#domain/errors';
import { isSlug, splitDeploymentId } from '#domain/identifiers';
import { ARTIFACT_PLACEHOLDER } from '#domain/revisions/images';
import { checkManifests } from '#kubernetes/input/check-manifests';
import { requireAppVersion, type Driver } from './driver.js';
import { badChart } from './helm.js';
import { renderAsData } from './render-as-data.js';

const JOB_ANNOTATION = 'candor/job';
/** Helm's own limit for the name of a release. */
const MAX_NAME_CHARACTERS = 53;

export interface RenderInput {
  namespace: string;
  name: string;
  values: Values;
  appVersion: string;
  artifact: string | null;
  previousAppVersion: string | null;
  environment: string | null;
  backup?: { name?: string; location?: string; expiresAt?: string };
}

export interface Rendered {
  /** The manifests of all but the driver's Jobs. */
  objects: string[];
  jobs: Partial<Record<DriverJob, { name: string; manifest: string }>>;
}

export async function renderDriver(driver: Driver, input: RenderInput): Promise<Rendered> {
  const { namespace, name, values, appVersion, artifact, previousAppVersion, environment, backup } = input;
  if (!isSlug(name) || name.length > MAX_NAME_CHARACTERS)
    throw badInput(
      'deploymentId',
      `with a driver, a name is at most ${MAX_NAME_CHARACTERS} lower-case letters, digits and inner hyphens`,
    );
  requireAppVersion(driver, appVersion);
  // Every key is always there, so that no template fails on one that only another Job has.
  const candor = {
    appVersion,
    artifact: artifact ?? '',
    previousAppVersion: previousAppVersion ?? '',
    environment: environment ?? '',
    backup: { name: '', location: '', expiresAt: '', ...backup },
  };
  const text = await renderAsData(
    { files: driver.files, release: name, namespace, values: { ...values, candor } },
    (each) => driver.parameters.holds(each),
  );
  checkRendered(text, namespace);
  if (artifact !== null && !text.includes(artifact))
    throw badInput(
      'artifact',
      `is not used by ${driver.name}@${driver.version}, whose chart must read .Values.candor.artifact`,
    );
  return splitJobs(text);
}

/** The driver's Jobs come first, as steps run in the order written. */
export function manifestsOf({ objects, jobs }: Rendered, wanted: DriverJob[]): string {
  return [...wanted.flatMap((job) => jobs[job]?.manifest ?? []), ...objects].join('---\n');
}

export function requireJob({ name, version }: Driver, { jobs }: Rendered, job: DriverJob): string {
  const manifest = jobs[job]?.manifest;
  if (manifest !== undefined) return manifest;
  throw badChart(`${name}@${version} renders no Job that is annotated ${JOB_ANNOTATION}: ${job}`, 'NO_JOB');
}

/** Gives the steps. */
export function checkRendered(text: string, namespace: string): Step[] {
  try {
    return checkManifests(text, namespace);
  } catch (error) {
    if (!(error instanceof CandorError)) throw error;
    throw badChart(
      `its ${error.message.replace('manifests: "', 'object "').replace('manifests:', 'manifests')}`,
      'MANIFESTS_REFUSED',
    );
  }
}

/** It cuts the text and writes none anew, which could change what a scalar means. */
function splitJobs(text: string): Rendered {
  const rendered: Rendered = { objects: [], jobs: {} };
  for (const document of parseAllDocuments(text, { merge: true, uniqueKeys: false, logLevel: 'error' })) {
    const { kind, metadata } = (document.toJS() ?? {}) as {
      kind?: string;
      metadata?: { name?: string; annotations?: Values };
    };
    if (!kind) continue;
    const manifest = text
      .slice(document.range[0], document.range[2])
      .replace(/^---\n/, '')
      .replace(/\n?$/, '\n');
    const { name = '', annotations } = metadata ?? {};
    const refusal = (problem: string): CandorError =>
      badChart(`its object "${kind}/${name}" ${problem}`, 'MANIFESTS_REFUSED');
    if (kind.endsWith('List') && /candor\/job|helm\.sh\/hook/.test(manifest))
      throw refusal("holds a hook or one of the driver's Jobs. Write each as a document of its own");
    if (annotations?.['helm.sh/hook'] !== undefined)
      throw refusal('is a Helm hook, which the applier does not run. Make it a step, or leave it out');
    if (annotations?.[JOB_ANNOTATION] === undefined) {
      rendered.objects.push(manifest);
      continue;
    }
    const job = DRIVER_JOBS.find((each) => each === annotations[JOB_ANNOTATION]);
    if (!job || kind !== 'Job')
      throw refusal(`must be a Job, with one of ${DRIVER_JOBS.join(', ')} as its ${JOB_ANNOTATION}`);
    if (rendered.jobs[job]) throw refusal(`is a second Job for ${job}`);
    const allowed = job === 'backup' ? [undefined] : job === 'verify' ? ['before'] : ['before', 'after'];
    if (!allowed.some((when) => when === annotations['candor/step']))
      throw refusal(
        job === 'backup' ? 'is a backup, and so no step' : `needs candor/step: ${allowed.join(' or ')}`,
      );
    rendered.jobs[job] = { name, manifest };
  }
  return rendered;
}

/** With `built`, the applier puts the build's artifact in place. */
export function renderInputOf(
  deploymentId: string,
  content: Omit<DriverContent, 'jobs'>,
  built = false,
): RenderInput {
  const { artifact, restoredFrom } = content;
  return {
    ...content,
    ...splitDeploymentId(deploymentId),
    artifact: built ? ARTIFACT_PLACEHOLDER : artifact,
    backup: restoredFrom && { location: restoredFrom.location },
  };
}
