import type { Position } from '#domain/events/envelope';
import { formatChecksum } from '#domain/observations/checksum';
import { RULES_VERSION } from '#domain/status/rules-version';
import type { Engine } from '../engine.js';
import type { ProjectedHorizon } from '../read-models.js';

/** The agent sends nothing while it waits. If the projector is further behind, a later confirmation is compared. */
const PROJECTOR_WAIT_MS = 500;

export type Comparison = 'SAME' | 'DIFFERENT' | 'NOT_COMPARED';

/** Compares an agent's checksum with that of the read models, once they hold the log through `position`. */
export async function compareView(
  engine: Engine,
  { cluster, checksum, position }: { cluster: string; checksum: string; position: Position },
): Promise<{ comparison: Comparison; horizon: ProjectedHorizon }> {
  const horizon = await engine.horizonThrough(position, PROJECTOR_WAIT_MS, cluster);
  const standing = horizon.clusters.get(cluster);
  const current = (horizon.position ?? '') >= position && horizon.rulesVersion === RULES_VERSION;
  if (!current || !standing?.agent) return { comparison: 'NOT_COMPARED', horizon };
  if (formatChecksum(standing.checksum) === checksum) return { comparison: 'SAME', horizon };

  // No snapshot would mend these: a later agent has fields that are dropped here, and a damaged stream is left out.
  const laterAgent = standing.agent.agentVersion.localeCompare(engine.version, 'en', { numeric: true }) > 0;
  const comparable = !laterAgent && (await engine.readModels.unfoldable(cluster)).size === 0;
  return { comparison: comparable ? 'DIFFERENT' : 'NOT_COMPARED', horizon };
}
