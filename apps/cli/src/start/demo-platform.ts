import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { CandorClient } from '#sdk/client';
import { CandorApiError } from '#sdk/errors';
import { runWorker } from '#sdk/worker';
import { pause } from '#timing/pause';
import { CreateWebhookDocument, DeleteWebhookDocument } from '../admin/webhooks.generated.js';

export const RECEIVER_HOST = '127.0.0.1';
const TASKS = ['reindex-catalogue', 'warm-cache'];
const TASK_TAKES_MS = 10 * 60_000;

/** One worker and two slow tasks, so that the work queue shows a lease and a wait. */
export async function runTasks(
  client: CandorClient,
  deploymentId: string,
  signal: AbortSignal,
): Promise<void> {
  const working = runWorker(
    client,
    { kind: 'TASK', worker: 'task-runner', deploymentId, signal },
    (_, work) => pause(TASK_TAKES_MS, work.signal),
  );
  const requesting = async (): Promise<void> => {
    for (const task of TASKS) await client.recordIntent({ deploymentId, task, work: ['TASK'] }, { signal });
  };
  await Promise.all([working, requesting()]);
}

/** Receives a webhook in this process, so that deliveries show and nothing leaves the machine. */
export async function receiveWebhook(admin: CandorClient, signal: AbortSignal): Promise<void> {
  const receiver = createServer((request, response) => {
    request.resume().on('end', () => response.writeHead(204).end());
  });
  await once(receiver.listen(0, RECEIVER_HOST), 'listening');
  try {
    const url = `http://${RECEIVER_HOST}:${(receiver.address() as AddressInfo).port}/`;
    const { createWebhook } = await admin.request(CreateWebhookDocument, { input: { name: 'on-call', url } });
    if (!signal.aborted) await once(signal, 'abort');
    await admin.request(DeleteWebhookDocument, { id: createWebhook.webhook.id });
  } catch (error) {
    // The user's own CANDOR_WEBHOOK_ALLOW may leave the receiver out. The demo goes on without it.
    if (!(error instanceof CandorApiError && error.code === 'BAD_USER_INPUT')) throw error;
  } finally {
    receiver.close().closeAllConnections();
  }
}
