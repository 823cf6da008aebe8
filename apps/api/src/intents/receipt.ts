import { deploymentStream } from '#domain/events/streams';
import type { Engine } from '#engine/engine';
import type { Receipt } from '#engine/write/append-facts';
import type { IntentReceipt } from '../graphql/schema.generated.js';

/** A repeat appends nothing, and still needs a cursor that covers the first time. */
export async function receiptOf(
  engine: Engine,
  deploymentId: string,
  decided: Receipt<number>,
): Promise<IntentReceipt> {
  const cursor =
    decided.cursor ?? (await engine.log.readLast(deploymentStream(deploymentId)))?.position ?? null;
  return { deploymentId, revision: decided.result, cursor };
}
