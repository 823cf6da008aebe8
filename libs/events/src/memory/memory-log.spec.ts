import { describeLogContract } from '../../../../test/support/log-contract.js';
import { MemoryLog } from './memory-log.js';

describeLogContract('memory', async () => {
  const log = new MemoryLog();
  return { log, scavenge: () => undefined, close: () => log.close() };
});
