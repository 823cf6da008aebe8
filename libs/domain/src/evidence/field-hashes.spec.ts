import { describe, expect, it } from '@jest/globals';
import { differingFields } from './field-hashes.js';

const IMAGE = 'containers.app.image';
const workload = (fieldHashes, type = 'replicas') => ({ fieldHashes, control: { type } });

const AGENTS = {
  'values hashed with no key': { labels: 'Ab_1', env: 'Cd-2' },
  'values left out': {},
  'one key': { labels: 'one:a', env: 'one:b' },
  'another key': { labels: 'two:c', env: 'two:d' },
};

describe('the fields that differ', () => {
  it('are those changed, added or removed under one key', () => {
    const before = workload({ [IMAGE]: 'v1', same: 'one:a', changed: 'one:b', removed: 'one:c' });
    const after = workload({ [IMAGE]: 'v1', same: 'one:a', changed: 'one:d', added: 'one:e' });
    expect(differingFields(before, after)).toEqual(['changed', 'removed', 'added']);
  });

  it('are found among values hashed with no key', () => {
    const [before, after] = ['Cd-2', 'Ef-3'].map((env) => workload({ labels: 'Ab_1', env }));
    expect(differingFields(before, after)).toEqual(['env']);
  });

  const pairs = Object.keys(AGENTS).flatMap((from) => Object.keys(AGENTS).map((to) => [from, to]));
  it.each(pairs)('are only the new image, from %s to %s', (from, to) => {
    const before = workload({ [IMAGE]: 'v1', ...AGENTS[from] });
    expect(differingFields(before, workload({ [IMAGE]: 'v2', ...AGENTS[to] }))).toEqual([IMAGE]);
  });

  it("leave out a custom kind's field that is only named like an image", () => {
    expect(differingFields(workload({ images: 'Ab_1' }, 'reported'), workload({}, 'reported'))).toEqual([]);
  });
});
