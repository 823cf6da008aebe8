import { writeFileSync } from 'node:fs';
import { describe, expect, it } from '@jest/globals';
import { scratchFolder } from '../../../../test/support/scratch.js';
import { readRecording } from './read-recording.js';

describe('a saved watch', () => {
  const inFolder = scratchFolder();
  const object = { kind: 'Pod', metadata: { name: 'web' } };
  const events = [
    { timestamp: '2026-01-01T00:00:00Z', type: 'ADDED', object },
    { timestamp: '2026-01-01T00:00:05Z', type: 'DELETED', object },
  ];
  const lines = events.map((event) => JSON.stringify(event)).join('\n');

  it.each([
    ['lines', lines],
    ['lines under a warning', `Warning: v1 Endpoints is deprecated\n${lines}`],
    ['an array', JSON.stringify(events, null, 2)],
  ])('is read from %s', (name, text) => {
    writeFileSync(inFolder(name), text);
    expect(readRecording(inFolder(name))).toEqual({
      isDump: false,
      events: [
        { at: Date.UTC(2026, 0, 1), deleted: false, object },
        { at: Date.UTC(2026, 0, 1, 0, 0, 5), deleted: true, object },
      ],
    });
  });
});
