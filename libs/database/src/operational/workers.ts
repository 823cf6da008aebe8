import { coversDeployment, type Scopes } from '#domain/access/principal';
import type { WorkKind } from '#domain/catalogue/vocabulary';
import { DAY_MS, type Instant } from '#domain/time';
import type { WorkersAlive } from '#domain/work/queue';
import type { Sql } from '../database.js';

/** The work that a worker asks for. Workers that ask for the same share one row. */
export interface Interest {
  kind: WorkKind;
  /** Its token's. */
  scopes: Scopes;
  /** The cluster or the deployment that it named. */
  within: string | null;
  task: string | null;
}

export const interestKey = ({ kind, scopes, within, task }: Interest): string =>
  JSON.stringify([kind, within, task, scopes]);

export async function noteWorkerAlive(sql: Sql, interest: Interest, until: Instant): Promise<void> {
  await sql.query(
    `INSERT INTO workers (interest, kind, scopes, within, task, alive_until)
     VALUES (encode(sha256(convert_to($1, 'UTF8')), 'hex'), $2, $3, $4, $5, $6)
     ON CONFLICT (interest) DO UPDATE SET alive_until = greatest(workers.alive_until, excluded.alive_until)`,
    [
      interestKey(interest),
      interest.kind,
      JSON.stringify(interest.scopes),
      interest.within,
      interest.task,
      until,
    ],
  );
}

export async function forgetOldWorkers(sql: Sql, now: Instant): Promise<void> {
  await sql.query('DELETE FROM workers WHERE alive_until < $1', [now - DAY_MS]);
}

/** For each deployment, whether a live worker could take its work: one that serves another cluster cannot. */
export async function liveWorkers(sql: Sql, now: Instant): Promise<(deploymentId: string) => WorkersAlive> {
  const alive = await sql.query<Interest>(
    'SELECT kind, scopes, within, task FROM workers WHERE alive_until > $1',
    [now],
  );
  return (deploymentId) => (kind, task) =>
    alive.some(
      (interest) =>
        interest.kind === kind &&
        (interest.task ?? task) === task &&
        coversDeployment(interest.scopes, deploymentId) &&
        (interest.within === null || coversDeployment([interest.within], deploymentId)),
    );
}
