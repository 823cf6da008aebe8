import { DRIVER_JOBS, type DriverJob } from '#domain/drivers/driver-content';
import { mergeValues, type Values } from '#domain/drivers/values';
import { checkParameters } from './check-parameters.js';
import type { Driver } from './driver.js';
import { badChart } from './helm.js';
import { renderDriver, type RenderInput } from './render-driver.js';

/** What `candor driver check` and `render` use where nothing is given. */
export function sampleInput(driver: Driver, parameters: Values = {}): RenderInput {
  const { examples } = driver.parameters.json;
  const [example] = Array.isArray(examples) ? (examples as unknown[]) : [];
  return {
    namespace: 'default',
    name: driver.name,
    values: driver.parameters.resolve({}, mergeValues(checkParameters(example), parameters)),
    appVersion: sampleVersion(driver.appVersions.at(-1) ?? ''),
    artifact: null,
    previousAppVersion: null,
    environment: null,
    backup: { name: 'sample', location: 'sample', expiresAt: new Date(0).toISOString() },
  };
}

const sampleVersion = (pattern: string): string => pattern.replace('*', '0');

/** Renders it for each app version that it names. Gives the Jobs that it has. */
export async function checkDriver(driver: Driver): Promise<DriverJob[]> {
  const input = sampleInput(driver);
  const found = new Set<string>();
  for (const pattern of driver.appVersions) {
    const { jobs } = await renderDriver(driver, { ...input, appVersion: sampleVersion(pattern) });
    for (const job of Object.keys(jobs)) found.add(job);
  }
  if (found.has('backup') !== found.has('restore'))
    throw badChart('has only one of the Jobs backup and restore, and each needs the other', 'NO_JOB');
  return DRIVER_JOBS.filter((job) => found.has(job));
}
