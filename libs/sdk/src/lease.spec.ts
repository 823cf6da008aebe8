import { afterEach, beforeEach, describe, expect, it, jest } from '@jest/globals';
import { pause } from '#timing/pause';
import { CandorApiError, CandorUnreachableError, holdLease, runWorker, WorkFailure } from './index.js';

const LEASE = { token: 'lease-1', leaseSeconds: 30 } as never;
const accept = async () => ({ accepted: true });
const refuse = (rejection) => async () => ({ accepted: false, rejection });
const away = async () => Promise.reject(new CandorUnreachableError('http://candor.test', 'it is away'));

/** Each call takes the next answer, and the last one repeats. */
const inTurn =
  (...answers) =>
  () =>
    (answers.length > 1 ? answers.shift() : answers[0])();

function server({ renew = accept, report = accept, claim = accept } = {}) {
  const reports = [];
  const reportProgress = async (input) => {
    const receipt = await report();
    reports.push(input);
    return receipt;
  };
  return { reports, client: { renewLease: renew, reportProgress, claimWork: claim } as never };
}

const building =
  (ms) =>
  async (_, { signal }) => {
    await pause(ms, signal);
    signal.throwIfAborted();
    return { artifact: 'web:2' };
  };

async function settled(promise) {
  promise.catch(() => undefined);
  await jest.advanceTimersByTimeAsync(600_000);
  expect(jest.getTimerCount()).toBe(0);
  return promise;
}

beforeEach(() => void jest.useFakeTimers());
afterEach(() => void jest.useRealTimers());

describe('holding a lease', () => {
  it('outlasts many leases and a short outage, and reports once', async () => {
    const { client, reports } = server({
      renew: inTurn(accept, away, away, accept),
      report: inTurn(away, accept),
    });
    expect(await settled(holdLease(client, LEASE, building(300_000)))).toEqual({
      outcome: 'SUCCEEDED',
      artifact: 'web:2',
    });
    expect(reports).toEqual([{ leaseToken: 'lease-1', outcome: 'SUCCEEDED', artifact: 'web:2' }]);
  });

  it.each([
    ['SUPERSEDED_REVISION', refuse('SUPERSEDED_REVISION'), 10_000],
    ['EXPIRED', away, 30_000],
    ['EXPIRED', inTurn(accept, away), 40_000],
  ])('aborts the handler when it is lost: %s', async (reason, renew, afterMs) => {
    const { client, reports } = server({ renew });
    const startedAt = Date.now();
    let abortedAfterMs;
    const handler = (lease, context) =>
      building(300_000)(lease, context).finally(() => (abortedAfterMs = Date.now() - startedAt));
    expect(await settled(holdLease(client, LEASE, handler))).toMatchObject({
      outcome: 'LOST',
      error: { reason },
    });
    expect(abortedAfterMs).toBe(afterMs);
    expect(reports).toEqual([]);
  });

  it('never reports success for a handler that returned because it was aborted', async () => {
    const quiet = (_, { signal }) => pause(300_000, signal);
    const stopped = server();
    expect(await settled(holdLease(stopped.client, LEASE, quiet, { signal: AbortSignal.abort() }))).toEqual({
      outcome: 'STOPPED',
    });
    const lost = server({ renew: away });
    expect(await settled(holdLease(lost.client, LEASE, quiet))).toMatchObject({ outcome: 'LOST' });
    expect([...stopped.reports, ...lost.reports]).toEqual([]);
  });

  it('is lost when its report is refused', async () => {
    const { client } = server({ report: refuse('STALE_LEASE') });
    expect(await settled(holdLease(client, LEASE, building(1)))).toMatchObject({
      outcome: 'LOST',
      error: { reason: 'STALE_LEASE' },
    });
  });

  it('reports a failure with its owner and link, in text that the server takes', async () => {
    const { client, reports } = server();
    const details = { owner: 'USER', logUrl: 'https://ci.example/1' } as const;
    await settled(holdLease(client, LEASE, () => Promise.reject(new WorkFailure('bad\0 \ud800', details))));
    expect(reports).toEqual([{ leaseToken: 'lease-1', outcome: 'FAILED', detail: 'bad \ufffd', ...details }]);
  });

  it('fails the work when the server cannot take its product', async () => {
    const invalid = () =>
      Promise.reject(new CandorApiError('artifact: it is missing', { code: 'BAD_USER_INPUT' }));
    const { client, reports } = server({ report: inTurn(invalid, accept) });
    expect(await settled(holdLease(client, LEASE, building(1)))).toMatchObject({ outcome: 'FAILED' });
    expect(reports).toMatchObject([
      { outcome: 'FAILED', detail: expect.stringContaining('artifact: it is missing') },
    ]);
  });

  it('keeps the cause of a failure whose link the server refuses', async () => {
    const invalid = () => Promise.reject(new CandorApiError('logUrl: no link', { code: 'BAD_USER_INPUT' }));
    const { client, reports } = server({ report: inTurn(invalid, accept) });
    const failure = new WorkFailure('the tests failed', { logUrl: 'build.log' });
    await settled(holdLease(client, LEASE, () => Promise.reject(failure)));
    expect(reports).toMatchObject([{ detail: expect.stringMatching(/logUrl: no link\nthe tests failed/) }]);
  });
});

describe('the worker loop', () => {
  it('rides out outages and empty polls, and ends at a refusal', async () => {
    const forbidden = () => Promise.reject(new CandorApiError('revoked', { code: 'UNAUTHENTICATED' }));
    const work = async () => LEASE;
    const { client, reports } = server({
      claim: inTurn(away, async () => null, work, away, work, forbidden),
    });
    await expect(settled(runWorker(client, { kind: 'BUILD', worker: 'a' }, building(1)))).rejects.toThrow(
      'revoked',
    );
    expect(reports).toHaveLength(2);
  });
});
