import { afterEach, beforeEach, describe, expect, it, jest } from '@jest/globals';
import { firstAnswer } from './first-answer.js';

beforeEach(() => void jest.useFakeTimers());
afterEach(() => void jest.useRealTimers());

async function readThatWaited(ms: number) {
  const tries = [];
  const answer = firstAnswer((signal) => {
    const attempt = Promise.withResolvers();
    signal.addEventListener('abort', () => attempt.reject(new Error('aborted')));
    tries.push({ ...attempt, signal });
    return attempt.promise;
  }, new AbortController().signal);
  await jest.advanceTimersByTimeAsync(ms);
  const open = async () => (
    await jest.advanceTimersByTimeAsync(0),
    tries.map(({ signal }) => !signal.aborted)
  );
  return { answer, tries, open };
}

describe('a read that waits', () => {
  it('keeps two tries open, and then only the one that answers', async () => {
    const { answer, tries, open } = await readThatWaited(4000);
    expect(await open()).toEqual([true, false, true]);
    tries[2].resolve({ statusCode: 200 });
    expect(await answer).toEqual({ statusCode: 200 });
    expect(await open()).toEqual([false, false, true]);
    expect(jest.getTimerCount()).toBe(0);
  });

  it('waits for a slow server, though a later try is refused', async () => {
    const { answer, tries, open } = await readThatWaited(2000);
    tries[1].resolve({ statusCode: 429 });
    expect(await open()).toEqual([true, false]);
    tries[0].resolve({ statusCode: 200 });
    expect(await answer).toEqual({ statusCode: 200 });
  });

  it('fails with its first try', async () => {
    const { answer, tries, open } = await readThatWaited(2000);
    tries[0].reject(new Error('reset'));
    await expect(answer).rejects.toThrow('reset');
    expect(await open()).toEqual([true, false]);
    expect(jest.getTimerCount()).toBe(0);
  });
});
