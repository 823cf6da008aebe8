import type { DeployedFragment, DriverEntryFragment, PlaceFragment } from './environments.generated.js';

export const placeIdOf = ({ status }: DeployedFragment): string => `${status.cluster}/${status.namespace}`;

export function describeJobs(driver: DriverEntryFragment | undefined, isDeployed: boolean): string {
  if (!isDeployed) return driver?.jobs.includes('setup') ? 'The driver’s setup Job runs.' : '';
  return driver?.jobs.includes('upgrade')
    ? 'If a version or the image changes, the driver’s upgrade Job runs, and may change its data.'
    : '';
}

export const describeFailure = (environment: PlaceFragment | undefined): string =>
  environment?.rollBackOnFailure
    ? 'If it fails before any step has completed, it is rolled back.'
    : 'If it fails, nothing is rolled back by itself.';
