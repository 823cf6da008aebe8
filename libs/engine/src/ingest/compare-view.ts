import type { Position } from '#domain/events/envelope';
import { formatChecksum } from '#domain/evidence/checksum';
import { RULES_VERSION } from '#domain/status/rules-version';
import type { Engine } from '../engine.js';
import type { ProjectedAges } from '../read-models.js';

/** The agent sends nothing while it waits. If the projector is further behind, a later confirmation is compared. */
const PROJECTOR_WAIT_MS = 500;

export type Comparison = 'SAME' | 'DIFFERENT' | 'NOT_COMPARED';

/** Compares an agent's checksum with that of the read models, once they hold the log through `position`. */
export async function compareView(
  engine: Engine,
  { cluster, checksum, position }: { cluster: string; checksum: string; position: Position },
): Promise<{ comparison: Comparison; ages: ProjectedAges }> {
  const ages = await engine.readAgesThrough(position, PROJECTOR_WAIT_MS, cluster);
  const projected = ages.clusters.get(cluster);
  const current = (ages.position ?? '') >= position && ages.rulesVersion === RULES_VERSION;
  if (!current || !projected?.agent) return { comparison: 'NOT_COMPARED', ages };
  if (formatChecksum(projected.checksum) === checksum) return { comparison: 'SAME', ages };

  // No snapshot would mend these: a later agent has fields that are dropped here, and a damaged stream is left out.
  const laterAgent = projected.agent.agentVersion.localeCompare(engine.version, 'en', { numeric: true }) > 0;
  const comparable = !laterAgent && (await engine.readModels.unfoldable(cluster)).size === 0;
  return { comparison: comparable ? 'DIFFERENT' : 'NOT_COMPARED', ages };
}
