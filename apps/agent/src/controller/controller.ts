import { checksumOf, formatChecksum } from '#domain/evidence/checksum';
import { deploymentId } from '#domain/identifiers';
import { sameJson } from '#domain/same-json';
import { SECOND_MS } from '#domain/time';
import { CandorApiError, isTransient } from '#sdk/errors';
import { pause } from '#timing/pause';
import { Wakeup } from '#timing/wakeup';
import { applierNamespaces, readApplierSettings } from '../applier/settings.js';
import type { ExtensionContext } from '../extension.js';
import { answerOf, statusOf, type Answer } from './conditions.js';
import {
  RecordResourceDocument,
  ReleaseResourceDocument,
  ResourceVerdictsDocument,
  type ResourceVerdictFragment,
} from './controller.generated.js';
import { ResourceApi } from './resource-api.js';
import { FINALIZER, type CandorDeployment } from './resource.js';

const ROUND_MS = 2 * SECOND_MS;
const MIN_ROUND_GAP_MS = 200;
/** What was refused may stand later, as when its driver has been added. */
const RETRY_REFUSED_MS = 15 * SECOND_MS;
const QUESTION_TIMEOUT_MS = 10 * SECOND_MS;
const IDS_PER_QUESTION = 500;

const RECORDING: Answer = {
  state: 'UNDER_WAY',
  phase: 'ACCEPTED',
  reason: 'Recording',
  message: 'This generation is being recorded.',
};
const RETIRING: Answer = {
  state: 'UNDER_WAY',
  phase: 'DELETING',
  reason: 'Retiring',
  message: 'Its workloads are being deleted.',
};

/** Records each generation of a CandorDeployment as an intent, and mirrors Candor's verdict, until the signal aborts. */
export async function runController(context: ExtensionContext): Promise<void> {
  const { signal, namespaces: observed } = context;
  const namespaces = applierNamespaces(readApplierSettings(context.env), observed);
  const api = new ResourceApi(context);
  const controller = new Controller(context, api);
  const wakeup = new Wakeup();
  const watches = (namespaces ?? [null]).map((namespace) => api.follow(namespace, wakeup.wake));
  while (!signal.aborted) {
    await controller.round();
    await pause(MIN_ROUND_GAP_MS, signal);
    await wakeup.wait(ROUND_MS, signal);
  }
  await Promise.all(watches);
}

class Controller {
  /** By uid: what the server last said to a generation. Times are by `performance.now()`. */
  private readonly sent = new Map<string, { generation: number; answer: Answer; againAt: number }>();

  constructor(
    private readonly context: ExtensionContext,
    private readonly api: ResourceApi,
  ) {}

  async round(): Promise<void> {
    const { client, logger, signal } = this.context;
    const resources = this.api.all();
    const uids = new Set(resources.map(({ metadata }) => metadata.uid));
    for (const uid of this.sent.keys()) if (!uids.has(uid)) this.sent.delete(uid);
    for (let start = 0; start < resources.length; start += IDS_PER_QUESTION) {
      const some = resources.slice(start, start + IDS_PER_QUESTION);
      const ids = some.map((resource) => this.idOf(resource));
      const verdicts = await client
        .request(ResourceVerdictsDocument, { ids }, { signal, timeoutMs: QUESTION_TIMEOUT_MS })
        .then(
          ({ resourceVerdicts }) =>
            new Map(resourceVerdicts.map((verdict) => [verdict.deploymentId, verdict])),
          (error: unknown) => unknownAnswer(error),
        );
      for (const resource of some) {
        if (signal.aborted) return;
        await this.reconcile(resource, verdicts).catch((err: unknown) => {
          if (!signal.aborted)
            logger.warn({ deploymentId: this.idOf(resource), err }, 'cannot update a CandorDeployment');
        });
      }
    }
  }

  /** The namespace is the resource's own, so it can deploy nowhere else. */
  private idOf({ metadata: { namespace, name } }: CandorDeployment): string {
    return deploymentId({ cluster: this.context.cluster, namespace, name });
  }

  private async reconcile(
    resource: CandorDeployment,
    verdicts: Map<string, ResourceVerdictFragment> | Answer,
  ): Promise<void> {
    const { deletionTimestamp, finalizers = [] } = resource.metadata;
    const id = this.idOf(resource);
    // The finalizer comes before the first intent, so that nothing is deployed that a deletion would leave behind.
    if (!finalizers.includes(FINALIZER))
      return deletionTimestamp ? undefined : this.api.setFinalizers(resource, [...finalizers, FINALIZER]);
    const answer =
      verdicts instanceof Map
        ? await (deletionTimestamp ? this.release(id) : this.deploy(resource, verdicts.get(id)))
        : verdicts;
    if (!answer)
      return this.api.setFinalizers(
        resource,
        finalizers.filter((each) => each !== FINALIZER),
      );
    const status = statusOf(resource, id, answer, new Date());
    if (!sameJson(status, resource.status)) await this.api.setStatus(resource, status);
  }

  /** Null once the resource may go. */
  private release(deploymentId: string): Promise<Answer | null> {
    const { client, signal } = this.context;
    return client
      .request(ReleaseResourceDocument, { deploymentId }, { signal, timeoutMs: QUESTION_TIMEOUT_MS })
      .then(({ releaseResource }) => (releaseResource ? null : RETIRING), unknownAnswer);
  }

  private async deploy(
    resource: CandorDeployment,
    verdict: ResourceVerdictFragment | undefined,
  ): Promise<Answer> {
    const { client, signal } = this.context;
    const { uid, generation } = resource.metadata;
    const specHash = formatChecksum(checksumOf(resource.spec));
    if (verdict?.uid === uid && verdict.generation === generation && verdict.specHash === specHash)
      return answerOf(verdict);
    const last = this.sent.get(uid);
    if (last?.generation === generation && performance.now() < last.againAt) return last.answer;
    const { driver, driverVersion, appVersion, artifact, parameters } = resource.spec;
    const input = {
      deploymentId: this.idOf(resource),
      uid,
      generation,
      specHash,
      seenRevision: verdict?.revision,
      driver,
      driverVersion,
      appVersion,
      artifact,
      parameters,
    };
    const answer = await client
      .request(RecordResourceDocument, { input }, { signal })
      .then(() => RECORDING, refusalOf);
    this.sent.set(uid, {
      generation,
      answer,
      againAt: performance.now() + (answer.state === 'STALLED' ? RETRY_REFUSED_MS : ROUND_MS),
    });
    return answer;
  }
}

function refusalOf(error: unknown): Answer {
  if (!(error instanceof CandorApiError) || isTransient(error)) return unknownAnswer(error);
  if (error.reason === 'OPERATION_UNDER_WAY')
    return { ...RECORDING, reason: 'Waiting', message: error.message };
  return { state: 'STALLED', phase: 'FAILED', reason: 'Refused', message: error.message };
}

/** Whoever may read the resource is not told the server's address. */
function unknownAnswer(error: unknown): Answer {
  const unknown = { state: 'UNKNOWN', phase: 'UNKNOWN' } as const;
  if (error instanceof CandorApiError && !isTransient(error))
    return {
      ...unknown,
      reason: 'AgentRefused',
      message: `The Candor server refuses the agent: ${error.message}`,
    };
  return {
    ...unknown,
    reason: 'ServerUnreachable',
    message: 'The agent cannot reach the Candor server, so nothing is known.',
  };
}
