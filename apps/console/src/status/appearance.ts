import type { Health, Phase } from '../overview/overview.generated.js';

export type { Health, Phase };
export type Tone = 'good' | 'bad' | 'warn' | 'busy' | 'unknown' | 'idle';

export interface Appearance {
  label: string;
  tone: Tone;
}

/** Worst first, as the server orders them. */
export const PHASES: Record<Phase, Appearance> = {
  FAILED: { label: 'Failed', tone: 'bad' },
  DEGRADED: { label: 'Degraded', tone: 'warn' },
  UNKNOWN: { label: 'Unknown', tone: 'unknown' },
  PAUSED: { label: 'Paused', tone: 'idle' },
  DELETING: { label: 'Deleting', tone: 'idle' },
  ACCEPTED: { label: 'Accepted', tone: 'busy' },
  WAITING_FOR_WORKER: { label: 'Waiting for worker', tone: 'busy' },
  BUILDING: { label: 'Building', tone: 'busy' },
  ARTIFACT_READY: { label: 'Artifact ready', tone: 'busy' },
  APPLYING_RUNTIME_STATE: { label: 'Applying', tone: 'busy' },
  STARTING: { label: 'Starting', tone: 'busy' },
  STOPPED: { label: 'Stopped', tone: 'idle' },
  RUNNING: { label: 'Running', tone: 'good' },
  SUCCEEDED: { label: 'Succeeded', tone: 'good' },
};

export const HEALTHS: Record<Health, Appearance> = {
  FAILING: { label: 'Failing', tone: 'bad' },
  DEGRADED: { label: 'Degraded', tone: 'warn' },
  UNKNOWN: { label: 'Unknown', tone: 'unknown' },
  HEALTHY: { label: 'Healthy', tone: 'good' },
};

export const MOVES = { USER: 'The app team’s move', PLATFORM: 'The platform team’s move' };

export const isPhase = (text: string): text is Phase => Object.hasOwn(PHASES, text);
export const isHealth = (text: string): text is Health => Object.hasOwn(HEALTHS, text);
