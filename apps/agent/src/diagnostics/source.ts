import type { CoreV1Event, V1Pod } from '@kubernetes/client-node';

export interface LogRequest {
  pod: string;
  container: string;
  previous: boolean;
}

/** Where a bundle's contents come from, for one namespace. Times in these objects are still strings. */
export interface DiagnosticsSource {
  /** Null when it is gone. */
  pod(name: string): Promise<V1Pod | null>;
  /** Those of the recent past. */
  events(): AsyncIterable<CoreV1Event> | Iterable<CoreV1Event>;
  log(request: LogRequest): Promise<string>;
}

/** A recording's times are all in the past, so its events are not held to the window. */
export function recordedSource(objects: Iterable<object>, namespace: string): DiagnosticsSource {
  const inNamespace = ([...objects] as (V1Pod | CoreV1Event)[]).filter(
    ({ metadata }) => (metadata?.namespace ?? 'default') === namespace,
  );
  const pods = inNamespace.filter(({ kind }) => kind === 'Pod') as V1Pod[];
  return {
    pod: (name) => Promise.resolve(pods.find(({ metadata }) => metadata?.name === name) ?? null),
    events: () => inNamespace.filter((object) => 'involvedObject' in object),
    log: () => Promise.reject(new Error('a recording has no logs')),
  };
}
