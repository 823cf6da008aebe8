import { expect, it } from '@jest/globals';
import { deadlineArgument } from './deadline-argument.js';

it.each([
  ['build=1h', { name: 'build', seconds: 3600 }],
  ['imagePull=90s', { name: 'imagePull', seconds: 90 }],
  ['image-pull=90s', { name: 'imagePull', seconds: 90 }],
  ['restarts=1', { name: 'restarts', seconds: 1 }],
])('reads %s', (text, deadline) => {
  expect(deadlineArgument(text)).toEqual([deadline]);
});

it.each([
  ['build', /name and a value/],
  ['biuld=1h', /Choose from .*build/],
  ['build=60', /with its unit/],
  ['restarts=5m', /whole number/],
])('refuses %s', (text, cause) => {
  expect(() => deadlineArgument(text)).toThrow(cause);
});
