import { fileURLToPath } from 'node:url';
import { importLog } from '#archive/import-log';
import { checkArchive, readEvents } from '#archive/read-archive';
import type { Store } from '#database/store';
import { rebuild } from '#read-models/rebuild/rebuild';
import { WHOLE_HISTORY } from '#read-models/statuses/packed-history';

export const GOLDEN_FOLDER = fileURLToPath(new URL('../fixtures/golden', import.meta.url));
/** The oldest golden export. Other tests use it as a ready-made installation. */
export const GOLDEN_EXPORT = `${GOLDEN_FOLDER}/0.1.0/export.jsonl`;

export const goldenEvents = (version = '0.1.0') =>
  Array.fromAsync(readEvents({ path: `${GOLDEN_FOLDER}/${version}/export.jsonl`, name: version }));

export async function importInto(store: Store, path = GOLDEN_EXPORT) {
  const file = { path, name: 'export' };
  await importLog(store, file, await checkArchive(file));
  return rebuild(store);
}

/** What a golden installation must still fold to: the verdicts, but not the wording, which may improve. */
export function readVerdicts({ database }: Store) {
  return database.query(
    `SELECT id, phase, health, removed, status::json ->> 'reason' AS reason,
       (status::json ->> 'desiredRevision')::integer AS revision,
       ARRAY(SELECT phase FROM (${WHOLE_HISTORY}) history WHERE deployment_id = id AND transition
             ORDER BY at, version, step) AS history
     FROM read_models.deployments ORDER BY id`,
  );
}
