import { describe, expect, it } from '@jest/globals';
import { healthyReport, service, workload } from '../../../../test/support/observations.js';
import { controlled, fresh } from '../../../../test/support/verdict-stories.js';

describe('a deployment of several parts', () => {
  const migration = (succeeded: boolean) =>
    controlled({ type: 'job', result: { word: 'Ended', succeeded } }, { name: 'migrate' });
  const database = (state: 'PENDING' | 'FAILED') =>
    ({ uid: 'db', kind: 'Database', name: 'db', role: 'support', readiness: { state } }) as const;
  const plus = (resource) => fresh().report({ ...healthyReport(), resources: [workload(), resource] });

  it('takes the worst of its workloads', () => {
    expect(plus(migration(true)).wait(15).says).toBe('RUNNING');
    expect(plus(migration(false)).wait(15).says).toBe('FAILED JOB_FAILED');
  });

  it('waits for its other resources', () => {
    expect(plus(database('PENDING')).wait(600).story).toEqual([
      'STARTING',
      'STARTING RESOURCE_NOT_READY',
      'FAILED RESOURCE_NOT_READY',
    ]);
    expect(plus(database('FAILED')).says).toBe('FAILED RESOURCE_FAILED');
  });

  it('gives a load balancer ten minutes', () => {
    const judged = plus({ ...service(), readiness: { state: 'AWAITING_ADDRESS' } });
    expect([judged.wait(599).says, judged.wait(1).says]).toEqual(['STARTING NO_ROUTE', 'FAILED NO_ROUTE']);
  });
});
