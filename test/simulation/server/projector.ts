import { appendFact } from '#commands/append-facts';
import { PROCESS_CLOCK } from '#commands/clock';
import { decideSweep } from '#domain/deployment/decide-sweep';
import { systemStream } from '#domain/events/streams';
import type { EventLog } from '#events/event-log';
import { Folder } from '#projector/projection/folder';
import { StallWatch } from '#projector/projection/stall-watch';
import type { Script } from '../engine/timeline.js';
import { CLUSTER, SETTINGS } from '../engine/world.js';
import type { Scene } from '../scene.js';
import type { ReadModels } from './read-models.js';
import { Replica } from './replica.js';

export function openFolder(models: ReadModels): Folder {
  return new Folder({
    standings: models.readStandings(),
    load: (ids) => models.loadProjected(ids),
    onUnfoldable: (_, error) => {
      throw error;
    },
  });
}

/** One life of a projector: it starts from the saved rows, then folds and sweeps in turn. */
export function* projector(scene: Scene): Script {
  const { world, log, models, ledger } = scene;
  const folder = openFolder(models);
  const stalls = watchStalls(log, models, folder);
  const sweeper = new Replica(world, log, models);

  const catchUp = async () => {
    // A batch can end anywhere, even inside a decision, and reads then see only that much.
    const limit = world.strikes(0.1) ? world.random.between(1, 4) : Infinity;
    const events = await log.readAll(models.checkpoint.position, limit);
    const last = events.at(-1);
    const cut = events.length === limit;
    if (last) {
      const changes = await folder.fold(events);
      models.commit(changes);
      ledger.projected(events, changes);
    }
    if (cut && !last.endsDecision) world.reach('batch ends inside a decision');
    const through = cut ? Math.min(world.now, last.recordedAt) : world.now;
    models.checkpoint = {
      position: last?.position ?? models.checkpoint.position,
      projectedThrough: Math.max(models.checkpoint.projectedThrough, through),
    };
    ledger.projectorRanAt = world.now;
  };

  for (;;) {
    yield* world.timeline.perform(async () => {
      await stalls.around(catchUp);
      if (!sweeper.frozen) await sweep(scene, sweeper);
    });
    yield world.random.between(1000, 6000);
  }
}

function watchStalls(log: EventLog, models: ReadModels, { standings }: Folder): StallWatch {
  const audit = (subject, fact, actor) => appendFact(log, systemStream(subject), fact, { actor });
  const projection = {
    standings,
    requireWriter: async () => undefined,
    get checkpoint() {
      return models.checkpoint;
    },
  };
  return new StallWatch({ settings: SETTINGS, clock: PROCESS_CLOCK, audit } as never, projection as never);
}

/** Only the rows say where to look, so a deadline that the fold forgets is never swept. */
async function sweep({ world, models, workersAlive }: Scene, sweeper: Replica): Promise<void> {
  const standing = models.horizon(world.now).clusters.get(CLUSTER);
  const confirmedAt = standing && !standing.voided ? standing.confirmedAt : null;
  const ids = models
    .rows('deployment_states')
    .filter((row) => (row.work_due ?? Infinity) <= world.now || (row.runtime_due ?? Infinity) <= confirmedAt)
    .map(({ id }) => id);
  if (ids.length === 0) return;
  await sweeper.serve(
    ({ deployments }) =>
      deployments.decideEach(ids, { actor: { kind: 'SWEEPER', name: 'sweeper' } }, (state, now) =>
        decideSweep(state, { now, confirmedAt, workersAlive }),
      ),
    () => undefined,
  );
}
