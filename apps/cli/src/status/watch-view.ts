import { shutdownSignal } from '#config/shutdown';
import type { CandorClient } from '#sdk/client';
import type { DeploymentFilter, DeploymentStatus } from '#sdk/types';
import { isTerminal, paint } from '../output/colour.js';
import { LiveRegion } from '../output/live-region.js';
import { note, oneLine, print, toJson } from '../output/print.js';
import { formatTime } from '../output/time.js';
import { didYouMean } from './near-matches.js';
import { phaseSummary, podCount, statusDetail, statusTable, verdict, worstFirst } from './status-view.js';
import { StatusWatch } from './watch.js';

const REDRAW_MS = 250;

const lostNotice = (error: unknown): string => `Connection lost: ${oneLine((error as Error).message)}`;

export async function showWatch(
  client: CandorClient,
  filter: DeploymentFilter,
  { json }: { json?: boolean },
): Promise<void> {
  const [id] = filter.ids ?? [];
  if (id && !(await client.deploymentStatus(id))) {
    note(oneLine(`${id} is not known yet. Watching for it.${await didYouMean(client, 'id', id)}`));
  }
  if (!json && isTerminal(process.stdout)) return redraw(client, filter);
  let lost = false;
  const watch = new StatusWatch(client, filter, {
    changed: (status) => print(json ? toJson(status, 0) : changeLine(status)),
    connected: () => lost && note('Connected again.'),
    disconnected: (error) => {
      lost = true;
      note(lostNotice(error));
    },
  });
  await watch.run(shutdownSignal());
}

function changeLine(status: DeploymentStatus): string {
  const pods = status.freshness === 'FRESH' && podCount(status);
  const facts = [`revision ${status.desiredRevision}`, status.health.toLowerCase(), pods && `${pods} ready`];
  const state = status.removed ? 'removed' : `${verdict(status)}  ${facts.filter(Boolean).join(', ')}`;
  return `${formatTime(Date.now())}  ${oneLine(status.id)}  ${state}`;
}

async function redraw(client: CandorClient, filter: DeploymentFilter): Promise<void> {
  const region = new LiveRegion(process.stdout);
  let heading = 'Connecting…';
  const watch = new StatusWatch(client, filter, {
    changed: () => undefined,
    connected: () => (heading = paint('dim', `Watching ${client.url}. Press Ctrl-C to stop.`)),
    disconnected: (error) => (heading = paint('red', lostNotice(error))),
  });
  const body = (): string[] => {
    const statuses = worstFirst([...watch.statuses.values()]);
    if (!statuses[0]) return ['Nothing to show yet.'];
    // Only changes are pushed, not each confirmation, so the age of the evidence is not known here.
    if (filter.ids) return statusDetail({ ...statuses[0], observedAt: null }, Date.now());
    return [
      phaseSummary(statuses),
      '',
      ...statusTable(statuses.slice(0, process.stdout.rows || undefined), Date.now()),
    ];
  };
  const timer = setInterval(() => region.draw([heading, '', ...body()]), REDRAW_MS);
  try {
    await watch.run(shutdownSignal());
  } finally {
    clearInterval(timer);
    region.clear();
  }
}
