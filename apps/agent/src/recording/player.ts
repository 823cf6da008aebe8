import type { Coverage } from '#domain/observations/report';
import { ClusterView } from '#kubernetes/cluster-view';
import { kindName, WATCHED_KINDS } from '#kubernetes/kinds';
import { pause } from '#sdk/pause';
import { Bell } from '../bell.js';
import type { KubernetesObject } from '../kubernetes/collection.js';
import { FIRST_ROUND_MS, type Proof, type Source } from '../source.js';
import type { RecordedEvent, Recording } from './read-recording.js';
import { shiftTimes } from './timestamps.js';

/** One identity for every file: a recording can follow another, and can never take a real cluster's name. */
const IDENTITY = { clusterUid: 'recording', recording: true };

const kindOf = ({ apiVersion = '', kind = '' }: KubernetesObject): string =>
  kindName({ kind, group: apiVersion.split('/').at(-2) ?? '' });

/** Plays a file into a view at its own pace, as if it were happening now, and then holds its last state. */
export class Player implements Source {
  readonly view = new ClusterView();
  readonly bell = new Bell();
  readonly coverage: Coverage;
  roundMs = FIRST_ROUND_MS;
  private readonly events: RecordedEvent[];
  private readonly played = new Map<string, KubernetesObject>();
  private provenAt: number | null = null;

  constructor(
    private readonly recording: Recording,
    namespaces: string[] | null,
  ) {
    this.events = recording.events.filter(({ object }) => {
      const namespace = object.metadata?.namespace;
      return !namespaces || !namespace || object.kind === 'Lease' || namespaces.includes(namespace);
    });
    const present = new Set(recording.events.map(({ object }) => kindOf(object)));
    const kinds = new Set([...WATCHED_KINDS.map(({ kind }) => kind), ...present]);
    this.coverage = { namespaces, kinds: [...kinds], unlisted: [] };
    if (!recording.isDump) return;
    const missing = WATCHED_KINDS.filter(({ kind, optional }) => !optional && !present.has(kind));
    this.view.setBlindSpots(missing.map(({ kind }) => ({ kind, namespace: null, cause: 'NOT_IN_INPUT' })));
  }

  async run(signal: AbortSignal): Promise<void> {
    const startsAt = this.events[0]?.at ?? 0;
    const endsAt = this.events.at(-1)?.at ?? 0;
    const began = performance.now();
    // What a dump says of the past stays true, so its times move only when they lie ahead of our clock.
    const shiftMs = Math.min(Date.now() - startsAt, this.recording.isDump ? 0 : Infinity);
    for (let next = 0; !signal.aborted;) {
      const now = performance.now();
      const position = startsAt + now - began;
      for (let event; (event = this.events[next]) && event.at <= position; next++) this.play(event, shiftMs);
      if (next === this.events.length) this.renewLeases(Date.now() - (endsAt + shiftMs));
      this.provenAt = now;
      this.bell.ring();
      await pause(Math.min(this.roundMs, (this.events[next]?.at ?? Infinity) - position), signal);
    }
  }

  proof(): Proof | null {
    return this.provenAt === null ? null : { identity: IDENTITY, at: this.provenAt };
  }

  problem(): null {
    return null;
  }

  objects(): object[] {
    return [...this.played.values()];
  }

  private play({ object, deleted }: RecordedEvent, shiftMs: number): void {
    const shifted = shiftMs === 0 ? object : shiftTimes(object, shiftMs);
    const key = [kindOf(object), object.metadata?.namespace, object.metadata?.name].join('/');
    if (deleted) {
      this.played.delete(key);
      this.view.remove(shifted);
    } else {
      this.played.set(key, shifted);
      this.view.upsert(shifted);
    }
  }

  /** Each node's heartbeat stays as old as it was at the end, or every node would soon look dead. */
  private renewLeases(sinceEndMs: number): void {
    for (const object of this.played.values()) {
      if (object.kind === 'Lease') this.view.upsert(shiftTimes(object, sinceEndMs));
    }
  }
}
