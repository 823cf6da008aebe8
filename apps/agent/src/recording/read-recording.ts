import { readFileSync } from 'node:fs';
import { badInput } from '#domain/errors';
import type { Instant } from '#domain/time';
import type { KubernetesObject } from '#kubernetes/client/collection';
import { messageOf } from '#kubernetes/client/errors';
import { decodeText } from '#kubernetes/input/decode-text';
import { parseJsonDocuments } from '#kubernetes/input/json-documents';
import { placeOf } from '#kubernetes/input/limits';
import { readObjects } from '#kubernetes/input/read-objects';
import { withoutTerminalText } from '#kubernetes/input/terminal-text';
import { latestTime } from './timestamps.js';

export interface RecordedEvent {
  /** On the clock of the recording. */
  at: Instant;
  deleted: boolean;
  object: KubernetesObject;
}

/** A dump is a recording whose events all happen at one instant. */
export interface Recording {
  isDump: boolean;
  events: RecordedEvent[];
}

interface WatchLine {
  timestamp?: string;
  type?: string;
  object?: KubernetesObject | null;
}

/** A Kubernetes object begins with its apiVersion, kind or metadata, and never with these. */
const WATCH_LINE_START = /^[\s[]*\{\s*"(timestamp|type|object)"\s*:/;
const EVENT_TYPES = ['ADDED', 'MODIFIED', 'DELETED'];

export function readRecording(file: string): Recording {
  try {
    const bytes = readFileSync(file);
    const text = withoutTerminalText(decodeText(bytes));
    if (WATCH_LINE_START.test(text)) return readWatch(text);
    return asDump(readObjects(bytes).map((object) => ({ deleted: false, object })));
  } catch (error) {
    throw badInput('--from', `cannot read ${file}: ${messageOf(error)}`);
  }
}

function readWatch(text: string): Recording {
  const lines = parseJsonDocuments(text).flatMap(({ value, offset }) =>
    [value].flat().map((each) => ({ value: each, offset })),
  );
  const events = lines.flatMap(({ value, offset }) => {
    const { timestamp, type = '', object } = (value ?? {}) as WatchLine;
    if (type === 'BOOKMARK') return [];
    const at = timestamp === undefined ? null : Date.parse(timestamp);
    if (!EVENT_TYPES.includes(type) || !object?.kind || !object.metadata || Number.isNaN(at)) {
      throw new Error(`${placeOf(text, offset)} is not a watch event of the form {timestamp, type, object}`);
    }
    return { at, deleted: type === 'DELETED', object };
  });
  // `kubectl get --watch --output-watch-events` writes no times, so only the end of its story can be told.
  const timed = events.filter((event): event is RecordedEvent => event.at !== null);
  if (timed.length < events.length) return asDump(events);
  return { isDump: false, events: timed.sort((a, b) => a.at - b.at) };
}

function asDump(events: Omit<RecordedEvent, 'at'>[]): Recording {
  const at = events.reduce((latest, { object }) => Math.max(latest, latestTime(object)), 0);
  return { isDump: true, events: events.map((event) => ({ ...event, at })) };
}
