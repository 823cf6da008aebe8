import type { Readable } from 'node:stream';
import type { KubernetesApi, RequestOptions } from './api.js';
import { type ApiResource, resourcePath } from './discovery.js';
import { hasStatus, KubernetesError } from './errors.js';

const PAGE_SIZE = 500;
/** Ten times the largest object that etcd stores by default. */
const MAX_LINE_CHARS = 16 * 2 ** 20;
/** A watch that outlives its own timeout by this much has silently died. */
const WATCH_GRACE_MS = 3000;
const READ_TIMEOUT_MS = 5000;
/** Asking for one name in one namespace costs the database one key, and the answer holds only a version. */
const NO_OBJECT = { namespace: 'default', fieldSelector: 'metadata.name=candor-reads-the-version' };

export interface KubernetesObject {
  apiVersion?: string;
  kind?: string;
  metadata?: { uid?: string; name?: string; namespace?: string; resourceVersion?: string };
}

export interface Selection {
  resource: ApiResource;
  /** Null for all namespaces. */
  namespace: string | null;
  fieldSelector?: string;
  labelSelector?: string;
}

export interface ObjectSink {
  upsert(object: KubernetesObject): void;
  remove(object: KubernetesObject): void;
  /** Ends a list: every other object of the selection is gone. */
  listed(uids: Set<string>): void;
}

interface Page {
  metadata?: { resourceVersion?: string; continue?: string };
  items?: unknown;
}

interface WatchEvent {
  type?: string;
  object?: KubernetesObject & { code?: number; reason?: string; message?: string };
}

/** One selection of objects, and the resource version up to which its sink has seen them. */
export class Collection {
  /** Null until a list succeeds, and whenever events may have been missed. */
  version: string | null = null;
  /** When a watch last brought a change, by `performance.now()`. */
  changedAt = -Infinity;
  private readonly api: KubernetesApi;
  private readonly path: string;
  private readonly selectors: Pick<Selection, 'fieldSelector' | 'labelSelector'>;

  constructor(
    api: KubernetesApi,
    private readonly selection: Selection,
    private readonly sink: ObjectSink,
  ) {
    this.api = api.withOwnSocket();
    this.path = resourcePath(selection.resource, selection.namespace);
    this.selectors = { fieldSelector: selection.fieldSelector, labelSelector: selection.labelSelector };
  }

  async list(signal: AbortSignal): Promise<void> {
    this.version = null;
    const uids = new Set<string>();
    let page = await this.page(undefined, signal);
    for (;;) {
      // The server prepares the next page while we take in this one.
      const token = page.metadata?.continue;
      const [next] = await Promise.all([token ? this.page(token, signal) : null, this.takeIn(page, uids)]);
      if (!next) break;
      page = next;
    }
    this.sink.listed(uids);
    this.version = page.metadata?.resourceVersion || null;
  }

  /** Resolves only when the server ended the stream cleanly. */
  async watch(timeoutSeconds: number, signal: AbortSignal): Promise<void> {
    const resourceVersion = this.version ?? undefined;
    const query = {
      ...this.selectors,
      watch: true,
      allowWatchBookmarks: true,
      resourceVersion,
      timeoutSeconds,
    };
    const timeoutMs = timeoutSeconds * 1000 + WATCH_GRACE_MS;
    await this.api.exchange(this.path, { query, timeoutMs, signal, sameConnection: true }, (body) =>
      readLines(body, (line) => this.apply(line)),
    );
  }

  /** A consistent read on the last watch's connection. Only a server that reaches its database can answer. */
  async currentVersion(signal: AbortSignal): Promise<number> {
    const { resource, namespace } = this.selection;
    const { fieldSelector } = NO_OBJECT;
    try {
      return await this.versionAt(
        resourcePath(resource, namespace ?? NO_OBJECT.namespace),
        { fieldSelector },
        signal,
      );
    } catch (error) {
      // A proxy may hide that namespace, and an extension's server may lack the selector.
      if (hasStatus(error, 400, 403, 404)) return this.versionAt(this.path, { limit: 1 }, signal);
      throw error;
    }
  }

  disconnect(): void {
    this.api.closeOwnSocket();
  }

  private async versionAt(
    path: string,
    query: RequestOptions['query'],
    signal: AbortSignal,
  ): Promise<number> {
    // The last request's socket is free only after this turn of the event loop.
    await new Promise(setImmediate);
    const options = { query, timeoutMs: READ_TIMEOUT_MS, signal, sameConnection: true };
    return Number((await this.api.json<Page>(path, options)).metadata?.resourceVersion || NaN);
  }

  private page(token: string | undefined, signal: AbortSignal): Promise<Page> {
    const query = { ...this.selectors, limit: PAGE_SIZE, continue: token };
    return this.api.json<Page>(this.path, { query, signal });
  }

  private async takeIn({ items }: Page, uids: Set<string>): Promise<void> {
    // An answer without items is a proxy's page or the like, and must not be read as an empty list.
    if (items !== null && !Array.isArray(items)) throw new Error(`${this.path} did not answer with a list`);
    await new Promise(setImmediate);
    // Emptied, so that the objects die young and do not wait with their page for the next one.
    for (const item of ((items ?? []) as unknown[]).splice(0)) {
      if (typeof item !== 'object' || item === null) continue;
      const object = this.typed(item);
      if (object.metadata?.uid) uids.add(object.metadata.uid);
      this.sink.upsert(object);
    }
  }

  private apply(line: string): void {
    const { type, object } = parseEvent(line);
    if (type === 'ERROR' && object) {
      throw new KubernetesError(
        object.code ?? 500,
        object.reason ?? '',
        object.message ?? 'the watch failed',
      );
    }
    if (!type || typeof object !== 'object' || !object?.metadata) {
      this.version = null;
      throw new Error(`the watch of ${this.path} sent a line that is not an event`);
    }
    if (type !== 'BOOKMARK') this.changedAt = performance.now();
    if (type === 'DELETED') this.sink.remove(this.typed(object));
    else if (type !== 'BOOKMARK') this.sink.upsert(this.typed(object));
    if (this.version !== null) this.version = object.metadata.resourceVersion ?? this.version;
  }

  /** The items of a built-in list do not say what they are. */
  private typed(object: KubernetesObject): KubernetesObject {
    object.apiVersion = this.selection.resource.apiVersion;
    object.kind = this.selection.resource.kind;
    return object;
  }
}

function parseEvent(line: string): WatchEvent {
  try {
    return (JSON.parse(line) as WatchEvent | null) ?? {};
  } catch {
    return {};
  }
}

async function readLines(body: Readable, onLine: (line: string) => void): Promise<void> {
  let rest = '';
  for await (const chunk of body.setEncoding('utf8')) {
    const lines = (chunk as string).split('\n');
    lines[0] = rest + lines[0];
    rest = lines.pop() ?? '';
    if (rest.length > MAX_LINE_CHARS) throw new Error('a watch event is too large to be one');
    for (const line of lines) if (line.trim()) onLine(line);
  }
  if (rest.trim()) throw new Error('the watch ended inside an event');
}
