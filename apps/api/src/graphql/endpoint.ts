import type { GraphQLSchema } from 'graphql';
import type { Authenticator } from '#access/authenticator';
import type { Sessions } from '#access/sessions';
import type { Logger } from '#config/logger';
import type { LargeReports } from '../limits/large-reports.js';
import type { Limits } from '../limits/limits.js';
import type { LoopShares } from '../limits/loop-shares.js';
import type { MemoryShares } from '../limits/memory-shares.js';
import type { RateLimiter } from '../limits/quotas.js';
import type { Admission } from './admission.js';
import type { Traffic } from './traffic.js';

export const GRAPHQL_PATH = '/graphql';

/** What the two transports share, so that they apply the same rules. */
export interface Endpoint {
  schema: GraphQLSchema;
  admission: Admission;
  authenticator: Authenticator;
  sessions: Sessions;
  limits: Limits;
  rate: RateLimiter;
  loop: LoopShares;
  memory: MemoryShares;
  largeReports: LargeReports;
  traffic: Traffic;
  logger: Logger;
}
