import { CandorError } from '#domain/errors';
import type { Engine } from '#engine/engine';

const RULES_OF_FIRST_RELEASE = 1;

/** For what a projector of 0.1.0 does not write. During an upgrade from it, an empty answer would be false. */
export async function requireRebuilt(engine: Engine): Promise<void> {
  if ((await engine.readModels.projected([])).rulesVersion !== RULES_OF_FIRST_RELEASE) return;
  throw new CandorError('UNAVAILABLE', 'This is known once the upgrade has rebuilt the read models', {
    reason: 'UPGRADING',
  });
}
