import { describe, expect, it } from '@jest/globals';
import { newEvent } from '../../../../test/support/log-contract.js';
import { decodeEvent, encodeEvent, UNREADABLE_EVENT } from './event-codec.js';

const place = { stream: 'deployment-prod/shop/web', version: 4, position: '9' };
const toImages = ({ image }) => ({ images: [image] });
const addSource = (data) => ({ ...data, source: null });
const upcasters = new Map([['SomethingHappened', [toImages, addSource]]]);

describe('the event codec', () => {
  it('writes the newest schema version of a type', () => {
    expect(encodeEvent(newEvent(), upcasters).schemaVersion).toBe(3);
    expect(encodeEvent(newEvent({}, { type: 'Unchanged' }), upcasters).schemaVersion).toBe(1);
  });

  it.each([
    [1, { image: 'web:1' }],
    [2, { images: ['web:1'] }],
    [3, { images: ['web:1'], source: null }],
  ])('reads version %d as the newest', (schemaVersion, data) => {
    const stored = { ...encodeEvent(newEvent(data)), schemaVersion };
    expect(decodeEvent(stored, place, upcasters).data).toEqual({ images: ['web:1'], source: null });
  });

  it.each([
    [{ schemaVersion: 4 }, /has schema version 4, and this release reads up to 3/],
    [{ data: '{"image":' }, /JSON/],
    [{ origin: '7' }, /not iterable/],
  ])('stands in for an event with %j, keeping its place and what was stored', (damage, problem) => {
    const stored = { ...encodeEvent(newEvent({ image: 'web:1' })), ...damage };
    expect(decodeEvent(stored, place, upcasters)).toMatchObject({
      ...place,
      id: stored.id,
      type: UNREADABLE_EVENT,
      data: { problem: expect.stringMatching(problem), stored: { type: stored.type, ...damage } },
    });
  });
});
