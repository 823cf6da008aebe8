import type { PodObservation } from './pod.js';
import type { ResourceObservation } from './resource.js';

/** Something that the observer could not see. It is never read as "there is none". */
export interface BlindSpot {
  kind: string;
  /** `NOT_IN_INPUT` is for a dump that holds no object of the kind: the rules then judge by what is there. */
  cause: 'FORBIDDEN' | 'UNREADABLE' | 'NOT_WATCHED' | 'NOT_IN_INPUT';
  detail?: string;
}

/** What changed among one deployment's pods. */
export interface PodReport {
  namespace: string;
  name: string;
  pods?: PodObservation[];
  removedPods?: string[];
  /** Every pod that it has, by UID: any other is gone. A snapshot sends it with the deployment's last pods. */
  podUids?: string[];
  /** The next report holds more of the same change, so the deployment is not yet to be judged. */
  continued?: boolean;
}

/** All that a deployment has beside pods, and any change to its pods, so that both are judged together. */
export interface DeploymentReport extends PodReport {
  /** Any resource that is not listed is gone, unless a blind spot names its kind. */
  resources: ResourceObservation[];
  blindSpots?: BlindSpot[];
}

/** What a snapshot looked at, and so what it may prune. */
export interface Coverage {
  /** Null for all namespaces. */
  namespaces: string[] | null;
  /** The kinds that the agent watches, whether or not it may list them. */
  kinds: string[];
  /** A null namespace means every covered one. */
  unlisted: { kind: string; namespace: string | null; detail: string }[];
}
