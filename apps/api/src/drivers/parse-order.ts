import type { Caller } from '../access/caller.js';
import type * as Schema from '../graphql/schema.generated.js';
import { cleanProse, optionalName, optionalRevision } from '../intents/input-text.js';
import { sha256 } from '../work/lease-token.js';
import type { DriverOrder } from './driver-intents.js';

type OrderInput = Pick<
  Schema.DeployInput,
  'why' | 'expectedRevision' | 'idempotencyKey' | 'correlationId' | 'onBehalfOf'
>;

/** What deploys, promotions, backups and restores share. `operation` tells their keys apart. */
export function parseOrder(
  caller: Caller,
  operation: string,
  input: OrderInput,
): Pick<DriverOrder, 'origin' | 'why' | 'expectedRevision' | 'idempotency'> {
  const { why, expectedRevision, idempotencyKey, correlationId, onBehalfOf, ...asked } = input;
  const key = optionalName('idempotencyKey', idempotencyKey);
  const given = Object.entries(asked).filter(([, value]) => value != null);
  const fingerprint = sha256(JSON.stringify([operation, given.sort(([a], [b]) => (a < b ? -1 : 1))]));
  return {
    origin: {
      actor: caller.actor('USER', onBehalfOf),
      correlationId: optionalName('correlationId', correlationId) ?? caller.correlationId,
    },
    why: cleanProse(why),
    expectedRevision: optionalRevision('expectedRevision', expectedRevision, 0),
    idempotency: key === undefined ? undefined : { key, fingerprint },
  };
}
