import { eventually } from '../support/eventually.js';
import { healthyReport } from '../support/observations.js';
import { queryOnce } from '../support/postgres.js';
import { TestReporter } from '../support/reporter.js';
import type { TestServer } from '../support/server.js';

const COPY_ROWS = `
  INSERT INTO read_models.deployments
  SELECT copy.* FROM read_models.deployments original, generate_series(1, $2::integer - 1) number,
    concat('app-', lpad(number::text, 5, '0')) name,
    jsonb_populate_record(original, jsonb_build_object(
      'id', replace(original.id, 'app-00000', name), 'status', replace(original.status, 'app-00000', name))) copy
  WHERE original.cluster = $1`;
const COPY_NAMES = `
  INSERT INTO read_models.names
  SELECT id, cluster, namespace, stack, removed, id || ' ' || stack FROM read_models.deployments WHERE cluster = $1 LIMIT $2
  ON CONFLICT DO NOTHING`;
const COUNT_ROWS = 'UPDATE read_models.tallies SET deployments = deployments * $2 WHERE cluster = $1';

/** A cluster of running deployments, `app-00000` onwards. One is reported and the rest are copies of its row. */
export async function seedCluster(server: TestServer, cluster: string, deployments: number) {
  const reporter = await TestReporter.register(server, cluster);
  await reporter.snapshot([healthyReport({ namespace: 'batch', name: 'app-00000', replicas: 1 })]);
  await eventually(async () => {
    const query = 'query ($id: ID!) { deploymentStatus(id: $id) { phase } }';
    const { deploymentStatus } = await server.graphql(query, { id: `${cluster}/batch/app-00000` });
    return deploymentStatus?.phase === 'RUNNING';
  });
  const url = server.env.CANDOR_DATABASE_URL!;
  for (const statement of [COPY_ROWS, COPY_NAMES, COUNT_ROWS])
    await queryOnce(url, statement, [cluster, deployments]);
  await queryOnce(url, 'ANALYZE read_models.deployments, read_models.names');
}
