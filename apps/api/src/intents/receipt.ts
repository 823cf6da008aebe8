import { deploymentStream } from '#domain/events/streams';
import type { Receipt } from '#engine/write/append-facts';
import type { Host } from '#host/host';
import type { IntentReceipt } from '../graphql/schema.generated.js';

/** A repeat appends nothing, and still needs a cursor that covers the first time. */
export async function receiptOf(
  host: Host,
  deploymentId: string,
  decided: Receipt<number>,
): Promise<IntentReceipt> {
  const cursor =
    decided.cursor ?? (await host.log.readLast(deploymentStream(deploymentId)))?.position ?? null;
  return { deploymentId, revision: decided.result, cursor };
}
