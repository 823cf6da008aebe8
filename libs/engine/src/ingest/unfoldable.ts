import { CandorError } from '#domain/errors';
import type { Engine } from '../engine.js';

/**
 * A deployment that this process cannot fold may be passed over only if the projector cannot either, and so shows it as
 * `UNKNOWN`. Otherwise a later release is running, and the caller must try again until it reaches that.
 */
export async function requireUnknown({ readModels }: Engine, cluster: string, ids: string[]): Promise<void> {
  if (ids.length === 0) return;
  const unknown = await readModels.unfoldable(cluster);
  const id = ids.find((each) => !unknown.has(each));
  if (id === undefined) return;
  const message = `This server cannot read the events of ${id}, which may be of a later release. Try again`;
  throw new CandorError('UNAVAILABLE', message, { reason: 'NEWER_EVENTS' });
}
