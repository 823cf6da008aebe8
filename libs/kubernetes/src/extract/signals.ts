import { SECOND_MS } from '#domain/time';
import { NODE_LEASE_NAMESPACE } from '../kinds.js';
import { Conditions } from './conditions.js';
import type { LeaseEntry, NodeEntry, WarningEntry, WarningTopic } from './entries.js';
import { child, count, defined, instant, latest, prose, text, word } from './fields.js';
import type { Source } from './source.js';

const DEFAULT_LEASE_SECONDS = 40;
const SETUP_WORDS = ['FailedMount', 'FailedAttachVolume', 'FailedMapVolume', 'FailedCreatePodSandBox'];

export function extractNode({ identity, status }: Source): NodeEntry {
  return { ...identity, type: 'node', silent: new Conditions(status).get('Ready')?.status === 'Unknown' };
}

export function extractLease({ identity, spec }: Source): LeaseEntry | undefined {
  const renewedAt = instant(spec, 'renewTime');
  if (identity.namespace !== NODE_LEASE_NAMESPACE || renewedAt === undefined) return undefined;
  const durationMs = (count(spec, 'leaseDurationSeconds') ?? DEFAULT_LEASE_SECONDS) * SECOND_MS;
  return { ...identity, type: 'lease', renewedAt, durationMs };
}

function topicOf(reason: string, message: string): WarningTopic | undefined {
  if (SETUP_WORDS.includes(reason)) return 'setup';
  if (reason === 'FailedCreate') return 'creation';
  if (reason === 'FailedPostStartHook') return 'hook';
  if (reason !== 'Unhealthy') return undefined;
  if (message.startsWith('Liveness')) return 'liveness';
  return message.startsWith('Startup') ? 'startup' : 'readiness';
}

/** Keeps only the Events that name a cause which no status shows. */
export function extractWarning({ identity, object, createdAt }: Source): WarningEntry | undefined {
  if (object.type !== 'Warning') return undefined;
  const subject = child(object, object.regarding ? 'regarding' : 'involvedObject');
  const subjectUid = text(subject, 'uid');
  const messageKey = object.note ? 'note' : 'message';
  const reason = word(object, '');
  const topic = topicOf(reason, text(object, messageKey) ?? '');
  if (!topic || subjectUid === undefined) return undefined;
  const at = instant(object, 'firstTimestamp') ?? createdAt;
  const repeats = [
    instant(object, 'lastTimestamp'),
    instant(object, 'deprecatedLastTimestamp'),
    instant(child(object, 'series'), 'lastObservedTime'),
  ];
  return {
    ...identity,
    type: 'warning',
    subjectUid,
    topic,
    container: /\{(.+)\}/.exec(text(subject, 'fieldPath') ?? '')?.[1],
    note: defined({ word: reason, detail: prose(object, messageKey), at }),
    lastAt: latest(at, ...repeats) ?? 0,
  };
}
