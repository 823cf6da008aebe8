import { DEADLINE_NAMES, isCount, isDeadlineName, type Deadlines } from '#domain/catalogue/deadlines';
import type { WorkKind } from '#domain/catalogue/vocabulary';
import type { Intent, TaskIntent } from '#domain/deployment/decide/intent';
import { badInput } from '#domain/errors';
import { splitDeploymentId } from '#domain/identifiers';
import { SECOND_MS } from '#domain/time';
import type { IntentInput } from '../graphql/schema.generated.js';
import { sha256 } from '../work/lease-token.js';
import { checkManifests } from '#kubernetes/input/check-manifests';
import {
  checkName,
  MAX_REFERENCE_CHARACTERS,
  optionalName,
  optionalRevision,
  URL_WITH_PASSWORD,
} from './input-text.js';

const MAX_IMAGES = 50;
const MAX_PARAMETERS_BYTES = 8192;
const DEFAULT_TASK_NAME = 'task';

/** Checks everything that can be checked without the log. */
export function parseIntent(input: IntentInput, defaults: Deadlines): Intent | TaskIntent {
  const work = parseWork(input);
  const isTask = work.includes('TASK');
  const steps =
    input.manifests == null || isTask
      ? []
      : checkManifests(input.manifests, splitDeploymentId(input.deploymentId).namespace);
  const asked = {
    source: optionalName('source', input.source, MAX_REFERENCE_CHARACTERS),
    images: parseImages(input.images ?? []),
    retrySafe: input.retrySafe ?? !isTask,
    ...(isTask ? parseTask(input) : parseRevision(input, work)),
  };
  const overrides = parseDeadlines(input.deadlines ?? []);
  const key = optionalName('idempotencyKey', input.idempotencyKey);
  // Only what was asked for counts: a repeat may bring another correlation id, or meet other server defaults.
  const fingerprint = sha256(JSON.stringify([asked, Object.entries(overrides).sort()]));
  return {
    ...asked,
    ...(steps.length > 0 && work.includes('APPLY') && { steps }),
    deadlines: { ...defaults, ...overrides },
    idempotency: key === undefined ? undefined : { key, fingerprint },
    expectedRevision: optionalRevision('expectedRevision', input.expectedRevision, 0),
  };
}

function parseWork({ work, manifests, task }: IntentInput): WorkKind[] {
  if (work == null) return task != null ? ['TASK'] : manifests != null ? ['APPLY'] : [];
  if (work.includes('STEP'))
    throw badInput('work', 'STEP comes from the manifests: annotate a Job with candor/step');
  if (!work.includes('TASK')) return (['BUILD', 'APPLY'] as const).filter((kind) => work.includes(kind));
  if (work.some((kind) => kind !== 'TASK'))
    throw badInput('work', 'TASK stands alone: record a second intent for it');
  return ['TASK'];
}

function parseTask(input: IntentInput): Pick<TaskIntent, 'task' | 'parameters'> {
  const misplaced = (['manifests', 'stack', 'unchanged'] as const).find((field) => input[field]);
  if (misplaced) throw badInput(misplaced, 'does not apply to a task, which opens no revision');
  return {
    task: checkName('task', input.task ?? DEFAULT_TASK_NAME),
    parameters: parseParameters(input.parameters),
  };
}

function parseParameters(given: unknown): Record<string, unknown> | undefined {
  if (given == null) return undefined;
  if (typeof given !== 'object' || Array.isArray(given))
    throw badInput('parameters', 'must be a JSON object');
  const text = JSON.stringify(given);
  if (Buffer.byteLength(text) > MAX_PARAMETERS_BYTES)
    throw badInput('parameters', `may be at most ${MAX_PARAMETERS_BYTES} bytes`);
  if (text.split('"').some((part) => URL_WITH_PASSWORD.test(part)))
    throw badInput('parameters', 'hold a password, which the log would keep. Name a Secret instead');
  return given as Record<string, unknown>;
}

function parseRevision(
  input: IntentInput,
  work: WorkKind[],
): Pick<Intent, 'work' | 'stack' | 'manifestsHash' | 'unchanged'> {
  if (input.task != null) throw badInput('task', 'goes only with work: [TASK]');
  if (input.parameters != null) throw badInput('parameters', 'go only with a task');
  const { manifests } = input;
  return {
    work,
    stack: optionalName('stack', input.stack),
    manifestsHash: manifests == null ? undefined : sha256(manifests),
    unchanged: input.unchanged || undefined,
  };
}

function parseImages(images: readonly string[]): string[] {
  if (images.length > MAX_IMAGES) throw badInput('images', `at most ${MAX_IMAGES} are allowed`);
  return [...new Set(images.map((image) => checkImage('images', image)))];
}

export function checkImage(field: string, image: string): string {
  if (!/\s/.test(checkName(field, image, MAX_REFERENCE_CHARACTERS))) return image;
  throw badInput(field, `${JSON.stringify(image.slice(0, 120))} is not an image reference: it holds a space`);
}

function parseDeadlines(given: NonNullable<IntentInput['deadlines']>): Partial<Deadlines> {
  const overrides: Partial<Deadlines> = {};
  for (const { name, seconds } of given) {
    if (!isDeadlineName(name)) {
      throw badInput(
        'deadlines',
        `${JSON.stringify(name.slice(0, 60))} is none of ${DEADLINE_NAMES.join(', ')}`,
      );
    }
    const least = name === 'settle' || name === 'grace' ? 0 : 1;
    if (seconds < least) throw badInput('deadlines', `${name} must be ${least} or more`);
    overrides[name] = isCount(name) ? seconds : seconds * SECOND_MS;
  }
  return overrides;
}
