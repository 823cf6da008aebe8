import type { V1Pod } from '@kubernetes/client-node';
import { MINUTE_MS } from '#domain/time';
import { messageOf } from '#kubernetes/client/errors';
import { liveSource } from '../../diagnostics/live-source.js';
import { safeLines, safeMessage } from '../../diagnostics/safe-text.js';
import { readCollectorSettings } from '../../diagnostics/settings.js';
import { refOf, type KubeObject } from '../objects.js';
import type { Workplace } from '../workplace.js';
import { containersOf, endOf, isRunning, obstacleOf, podsOf } from './step-job.js';

const START_PATIENCE_MS = MINUTE_MS;
/** So that they fit a report's detail. */
const LOG_LIMITS = { logLines: 10, lineChars: 160 };

/** Follows the Job of one step. */
export class StepWatch {
  private stuckSince: number | null = null;

  constructor(
    private readonly place: Workplace,
    private readonly job: KubeObject,
  ) {}

  /** Null while it is under way. `failure` follows the step's name in a sentence. */
  async look(): Promise<{ failure: string | null; unseen?: true } | null> {
    const { api } = this.place;
    const { namespace = '', uid } = this.job.metadata;
    const live = await api.get(namespace, refOf(this.job));
    if (!live || live.metadata.uid !== uid)
      return { failure: 'was deleted before its end was seen.', unseen: true };
    const end = endOf(live);
    if (end?.type === 'Complete') return { failure: null };
    const [pod] = await podsOf(api, live);
    if (end)
      return {
        failure: [
          `failed: ${safeMessage(end.message ?? 'its Job did')}`,
          ...(await this.lastLines(pod)),
        ].join('\n'),
      };

    const waiting = pod && obstacleOf(pod);
    this.stuckSince = waiting ? (this.stuckSince ?? performance.now()) : null;
    if (!waiting || performance.now() - (this.stuckSince ?? 0) < START_PATIENCE_MS) return null;
    // Or it could start later, with nobody waiting for it.
    await api.remove(namespace, live);
    return { failure: `could not start (${waiting.reason}): ${safeMessage(waiting.message ?? '')}` };
  }

  /** For a step that is no longer wanted. One that has not started could otherwise do so hours later. */
  async abandon(): Promise<void> {
    const { api } = this.place;
    const { namespace = '', uid } = this.job.metadata;
    const live = await api.get(namespace, refOf(this.job));
    if (live && live.metadata.uid === uid && !endOf(live) && !(await isRunning(api, live)))
      await api.remove(namespace, live);
  }

  private async lastLines(pod: V1Pod | undefined): Promise<string[]> {
    const containers = pod ? containersOf(pod) : [];
    const container = containers.find(({ state }) => state?.terminated?.exitCode) ?? containers.at(-1);
    if (!container || !pod?.metadata?.name) return [];
    const { context } = this.place;
    const source = liveSource(context, this.job.metadata.namespace ?? '', readCollectorSettings(context.env));
    return source.log({ pod: pod.metadata.name, container: container.name, previous: false }).then(
      (log) => safeLines(log, LOG_LIMITS),
      (error: unknown) => [`Its log could not be read: ${safeMessage(messageOf(error))}`],
    );
  }
}
