import type { Readable } from 'node:stream';
import type { CoreV1Event, CoreV1EventList, V1Pod } from '@kubernetes/client-node';
import { resourcePath } from '#kubernetes/client/discovery';
import { hasStatus } from '#kubernetes/client/errors';
import type { ExtensionContext } from '../extension.js';
import { timeOf } from './events.js';
import type { CollectorSettings } from './settings.js';
import type { DiagnosticsSource } from './source.js';

const PODS = { apiVersion: 'v1', plural: 'pods', namespaced: true };
const EVENTS = { apiVersion: 'v1', plural: 'events', namespaced: true };
const EVENTS_PER_PAGE = 1000;
const LOG_WINDOW_BYTES = 512 * 1024;

/** The kubelet sends this with a 200, in place of a log that it has already removed. */
const LOG_REMOVED = /^unable to retrieve container logs for \S+$/;

export function liveSource(
  { kubernetes, signal }: Pick<ExtensionContext, 'kubernetes' | 'signal'>,
  namespace: string,
  settings: CollectorSettings,
): DiagnosticsSource {
  const options = { signal, timeoutMs: settings.readTimeoutMs };
  return {
    pod: (name) =>
      kubernetes.json<V1Pod>(resourcePath(PODS, namespace, name), options).catch((error: unknown) => {
        if (hasStatus(error, 404)) return null;
        throw error;
      }),

    async *events(): AsyncGenerator<CoreV1Event> {
      const since = Date.now() - settings.eventWindowMs;
      let next: string | undefined;
      do {
        const query = { limit: EVENTS_PER_PAGE, continue: next };
        const page = await kubernetes.json<
          Pick<CoreV1EventList, 'items'> & { metadata: { continue?: string } }
        >(resourcePath(EVENTS, namespace), { ...options, query });
        yield* page.items.filter((event) => (timeOf(event) ?? since) >= since);
        next = page.metadata.continue;
      } while (next);
    },

    async log({ pod, container, previous }) {
      if (!settings.logs)
        throw new Error('this agent is set not to read logs (in its chart: diagnostics.logs)');
      const query = { container, previous, tailLines: settings.logLines };
      const path = `${resourcePath(PODS, namespace, pod)}/log`;
      const text = await kubernetes.exchange(path, { ...options, query, accept: '*/*' }, readEnd);
      if (LOG_REMOVED.test(text)) throw new Error('the node no longer has this log');
      return text;
    },
  };
}

/** Kubernetes' own `limitBytes` keeps the start, and a crash's cause is at the end. */
export async function readEnd(body: Readable): Promise<string> {
  let end = Buffer.alloc(0);
  let cut = false;
  for await (const chunk of body) {
    end = Buffer.concat([end, chunk as Buffer]);
    cut ||= end.length > LOG_WINDOW_BYTES;
    end = end.subarray(-LOG_WINDOW_BYTES);
  }
  // Half a line could hold a credential without the words by which redaction knows it.
  return cut ? end.toString().replace(/^.*/, '[earlier output left out]') : end.toString();
}
