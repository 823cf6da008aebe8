import { sameJson } from '../same-json.js';
import type { Values } from './values.js';

/** What a promotion or a restore carries from one deployment to another. */
export interface Version {
  driver: string;
  driverVersion: string;
  appVersion: string;
  artifact: string | null;
}

/** All that a driver made a revision from, and so all that it takes to render it again. */
export interface DriverContent extends Version {
  /** Of the driver's files. */
  digest: string;
  environment: string | null;
  /** The deployment's own. */
  parameters: Values;
  /** The driver's defaults, the environment's parameters and the deployment's, merged. */
  values: Values;
  /** The driver's Jobs that the revision runs, in their order, each with the name of its step. */
  jobs: Partial<Record<DriverJob, string>>;
  previousAppVersion: string | null;
  /** These name no deployment, as its scope may be closed to a reader, or be erased. */
  promotedFrom?: { environment: string; revision: number };
  restoredFrom?: { backup: number; location: string };
}

/** In the order in which they run. */
export const DRIVER_JOBS = ['verify', 'setup', 'upgrade', 'restore', 'backup'] as const;
export type DriverJob = (typeof DRIVER_JOBS)[number];

/** One generation of a CandorDeployment. */
export interface ResourceGeneration {
  uid: string;
  generation: number;
  /** After a restore of the cluster, one generation can come twice with different specs. */
  specHash: string;
}

export const versionOf = ({ driver, driverVersion, appVersion, artifact }: Version): Version => ({
  driver,
  driverVersion,
  appVersion,
  artifact,
});

export const isSameVersion = (one: Version, other: Version): boolean =>
  sameJson(versionOf(one), versionOf(other));

export const describeVersion = ({ driver, driverVersion, appVersion }: Version): string =>
  `version ${appVersion} with the driver ${driver}@${driverVersion}`;

export const jobsOf = ({ jobs }: DriverContent): DriverJob[] => DRIVER_JOBS.filter((job) => job in jobs);
