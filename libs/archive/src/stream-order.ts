import { isContinued, type RecordedEvent } from '#domain/events/envelope';
import { parseStream } from '#domain/events/streams';

type Step = Pick<RecordedEvent, 'stream' | 'version' | 'endsDecision' | 'type' | 'data'>;

/** Checks, event by event in the log's order, that no stream has a hole and no decision is cut. */
export class StreamOrder {
  /** How many confirmations the versions show to have been dropped. */
  dropped = 0;
  private readonly versions = new Map<string, number>();
  private readonly undecided = new Set<string>();

  /** Gives the problem, if there is one. */
  follow(event: Step): string | null {
    const { stream, version, endsDecision } = event;
    const previous = this.versions.get(stream) ?? 0;
    this.versions.set(stream, Math.max(previous, version));
    // A large decision takes several appends, and a stream may rightly end after any of them.
    if (endsDecision || isContinued(event)) this.undecided.delete(stream);
    else this.undecided.add(stream);

    if (version <= previous) return `${stream} has version ${version} after version ${previous}`;
    if (version === previous + 1) return null;
    if (parseStream(stream).kind === 'confirmations') {
      this.dropped += version - previous - 1;
      return null;
    }
    const lacking =
      version === previous + 2 ? `version ${previous + 1}` : `versions ${previous + 1} to ${version - 1}`;
    return `${stream} lacks ${lacking}`;
  }

  finish(): string[] {
    return [...this.undecided].map((stream) => `${stream} ends in the middle of a decision`);
  }
}
