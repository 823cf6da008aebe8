import { randomBytes } from 'node:crypto';
import { describe, expect, it } from '@jest/globals';
import { decodeInventory, encodeInventory, inventoryName, nextInventory, withRepair } from './inventory.js';

const OWNER = { cluster: 'prod', namespace: 'shop', name: 'web' };
const map = (name: string, apiVersion = 'v1') => ({ apiVersion, kind: 'ConfigMap', metadata: { name } });
const names = (refs: { name: string }[]) => refs.map(({ name }) => name);

describe('the inventory', () => {
  it('carries what is to be pruned across a revision that never finished', () => {
    const first = nextInventory(null, 1, [map('a'), map('b')]);
    const second = nextInventory(first, 2, [map('b'), map('c')]);
    expect(names(nextInventory(second, 3, [map('d')]).obsolete)).toEqual(['c', 'b', 'a']);
    expect(names(nextInventory(second, 3, [map('a')]).obsolete)).toEqual(['c', 'b']);
  });

  it('forgets old objects only once they are surely pruned', () => {
    const many = nextInventory(
      null,
      1,
      Array.from({ length: 80 }, (_, index) => map(`m${index}`)),
    );
    const emptied = nextInventory(many, 2, []);
    expect(nextInventory(emptied, 3, []).obsolete).toHaveLength(80);
    expect(nextInventory({ ...emptied, state: 'APPLIED' }, 3, []).obsolete).toHaveLength(50);
  });

  it('does not prune an object that moves to another API version', () => {
    const old = nextInventory(null, 1, [map('a', 'example.com/v1beta1')]);
    expect(nextInventory(old, 2, [map('a', 'example.com/v1')]).obsolete).toEqual([]);
  });

  it('keeps the first and the latest of too many unreported repairs', () => {
    let inventory = nextInventory(null, 1, []);
    for (let at = 1; at <= 150; at++)
      inventory = withRepair(inventory, { id: `${at}`, revision: 1, at, objects: [] });
    const { unreported } = inventory;
    expect([unreported.length, unreported[0].at, unreported.at(-1).at]).toEqual([100, 1, 150]);
  });

  it('reads back what it wrote, and nothing from a damaged copy', () => {
    const inventory = nextInventory(null, 1, [map('a')]);
    const stored = encodeInventory(OWNER, 'shop', inventory);
    expect(decodeInventory(stored)).toEqual(inventory);
    expect(decodeInventory({ ...stored, binaryData: { 'inventory.json.gz': 'AAAA' } })).toBeNull();
  });

  it('has a valid name of its own for every deployment', () => {
    const found = ['Web_1', 'web.1', `${'a'.repeat(250)}~job`].map((name) =>
      inventoryName({ ...OWNER, name }),
    );
    expect(new Set(found).size).toBe(3);
    for (const name of found) expect(name).toMatch(/^[a-z0-9-]{1,62}[a-z0-9]$/);
  });

  it('refuses manifests that a ConfigMap could not hold', () => {
    const huge = { ...map('a'), data: { noise: randomBytes(2 ** 20).toString('base64') } };
    expect(() => nextInventory(null, 1, [huge])).toThrow(/900 KiB/);
  });
});
