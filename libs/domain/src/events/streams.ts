export type StreamKind = 'deployment' | 'cluster' | 'confirmations' | 'system' | 'baseline';

export const deploymentStream = (id: string): string => `deployment-${id}`;
export const clusterStream = (cluster: string): string => `cluster-${cluster}`;

/** Apart from the cluster's stream, because a store can drop only a stream's oldest events. */
export const confirmationStream = (cluster: string): string => `confirmations-${cluster}`;

/** Which of an agent's reports are stored. It is of the confirmations' kind, as its old events are dropped too. */
export const receiptStream = (cluster: string): string => confirmationStream(`${cluster}/receipts`);

/** Facts about Candor itself, which are audited and change no status. */
export const systemStream = (
  subject: 'access' | 'settings' | 'webhooks' | 'drivers' | 'projector' | 'retention',
): string => `system-${subject}`;

/** What stands in for the events that retention has taken from another stream. */
export const baselineStream = (stream: string): string => `baseline-${stream}`;

export function parseStream(stream: string): { kind: StreamKind; subject: string } {
  const hyphen = stream.indexOf('-');
  return { kind: stream.slice(0, hyphen) as StreamKind, subject: stream.slice(hyphen + 1) };
}

/** False for confirmations and baselines, whose events are dropped as later ones replace them. */
export const isLasting = (stream: string): boolean =>
  !['confirmations', 'baseline'].includes(parseStream(stream).kind);
