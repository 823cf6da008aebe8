import type { Sql } from '#database/database';
import type { Task } from '#domain/work/task';

/** Newest first. */
export async function pageTasks(
  sql: Sql,
  deploymentId: string,
  upTo: number,
  limit: number,
  onlyBackups = false,
): Promise<Task[]> {
  const rows = await sql.query<{ task: string }>(
    'SELECT task FROM read_models.tasks WHERE deployment_id = $1 AND id <= $2::numeric AND (backup OR NOT $4) ORDER BY id DESC LIMIT $3',
    [deploymentId, upTo, limit, onlyBackups],
  );
  return rows.map(({ task }) => JSON.parse(task) as Task);
}

export async function countTasks(sql: Sql, deploymentId: string, onlyBackups = false): Promise<number> {
  const [row] = await sql.query<{ count: number }>(
    'SELECT count(*) FROM read_models.tasks WHERE deployment_id = $1 AND (backup OR NOT $2)',
    [deploymentId, onlyBackups],
  );
  return row?.count ?? 0;
}
