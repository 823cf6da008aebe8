import type { RecordedEvent } from '../events/envelope.js';
import type { Coverage } from '../observations/report.js';
import type { Instant } from '../time.js';
import type { AgentIdentity, ClusterFact } from './facts.js';

export interface ClusterState {
  name: string;
  version: number;
  lastRecordedAt: Instant;
  /** Null before the first agent, and after the cluster is retired. */
  agent: AgentIdentity | null;
  epoch: number;
  /** When the name was pinned to this cluster. */
  registeredAt: Instant;
  /** The last epoch that completed a snapshot, and what that covered. */
  snapshot: { epoch: number; coverage: Coverage } | null;
  /** What the agent said when it lost sight of the cluster, until it confirms again. */
  contactLost: string | null;
  gapsRecordedTo: Instant;
}

export function emptyCluster(name: string): ClusterState {
  return {
    name,
    version: 0,
    lastRecordedAt: 0,
    agent: null,
    epoch: 0,
    registeredAt: 0,
    snapshot: null,
    contactLost: null,
    gapsRecordedTo: 0,
  };
}

export function evolveCluster(state: ClusterState, event: RecordedEvent<ClusterFact>): void {
  state.version = event.version;
  state.lastRecordedAt = event.recordedAt;
  switch (event.type) {
    case 'AgentRegistered': {
      const { epoch, ...agent } = event.data;
      if (!state.agent) state.registeredAt = event.recordedAt;
      state.agent = agent;
      state.epoch = epoch;
      return;
    }
    case 'SnapshotCompleted':
      state.snapshot = { epoch: event.data.epoch, coverage: event.data.coverage };
      return;
    case 'ContactLost':
      state.contactLost = event.data.detail;
      return;
    case 'ContactRegained':
      state.contactLost = null;
      return;
    case 'GapRecorded':
      state.gapsRecordedTo = event.data.to;
      return;
    case 'ClusterRetired':
      state.agent = null;
      state.snapshot = null;
      state.contactLost = null;
      return;
  }
}
