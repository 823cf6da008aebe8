import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { application, snapshotReports } from '../cluster/objects.js';
import { launch, startCandor } from '../support/candor.js';
import { elapsedMs, repeat, result } from '../support/report.js';
import { registerReporter } from '../support/reporter.js';

/** Each command is timed whole, with its work. */
export async function startup({ scope, postgresUrl, plan }) {
  const candor = await startCandor(scope, postgresUrl);
  const reporter = await registerReporter(candor, 'small');
  await reporter.send(reporter.body({ snapshot: true, deployments: snapshotReports(3) }));
  const folder = mkdtempSync(join(tmpdir(), 'candor-bench-'));
  scope.defer(() => rmSync(folder, { recursive: true }));
  const dump = join(folder, 'dump.json');
  writeFileSync(dump, JSON.stringify(application(0, 5, 1).objects));

  const compare = (...args) =>
    repeat(plan.rounds * 2 + 1, async () => [
      await elapsedMs(() => candor.run(...args).succeeds()),
      await elapsedMs(() => launch(scope, ['-e', '0']).succeeds()),
    ]);
  return [
    result('candor status, against node -e 0', await compare('status'), { atMost: 4, unit: 'ms' }),
    result('candor explain, against node -e 0', await compare('explain', dump), { atMost: 4, unit: 'ms' }),
  ];
}
