import { expect, it } from '@jest/globals';
import { nearest } from './near-matches.js';

const KNOWN = ['prod/shop/web', 'prod/shop/checkout', 'staging/shop/checkout', 'prod/data/pg~statefulset'];

it.each([
  ['prod/shop/wbe', ['prod/shop/web']],
  ['checkout', ['prod/shop/checkout', 'staging/shop/checkout']],
  ['stage/shop/checkout', ['staging/shop/checkout', 'prod/shop/checkout']],
  ['prod/data/pg', ['prod/data/pg~statefulset']],
  ['prod/shop/inventory', []],
  ['prod/shop/api', []],
])('suggests for %s', (wanted, expected) => {
  expect(nearest(wanted, KNOWN)).toEqual(expected);
});
