import { randomUUID } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { describe, expect, it } from '@jest/globals';
import { newEvent } from '../../../test/support/log-contract.js';
import { scratchFolder } from '../../../test/support/scratch.js';
import { LineWriter } from './format.js';
import { readEvents } from './read-archive.js';

const scratch = scratchFolder();
const HEADER = {
  format: 'candor-log',
  formatVersion: 1,
  candorVersion: '0.1.0',
  rulesVersion: 1,
  exportedAt: '2026-03-01T14:02:00.000Z',
  leftOut: [],
};
/** Long enough that lines and characters straddle the reader's chunks. */
const TEXT = `\u2028${'é🚀'.repeat(20_000)}`;

function exportOf(events: object[], header = {}) {
  const writer = new LineWriter();
  const base = { stream: 'deployment-prod/shop/web', schemaVersion: 1 };
  return [
    { ...HEADER, ...header },
    ...events.map((event, index) => ({
      event: { ...newEvent({ text: TEXT }), ...base, version: index + 1, ...event },
    })),
    { end: { events: events.length, rows: 0 } },
  ].map((record) => writer.line(record).trimEnd());
}

async function read(content: string[] | string | Buffer) {
  const path = scratch(randomUUID());
  writeFileSync(path, Array.isArray(content) ? `${content.join('\n')}\n` : content);
  const events = [];
  for await (const event of readEvents({ path, name: 'backup' })) events.push(event);
  return events;
}

describe('reading an export', () => {
  const lines = exportOf([{}, {}, {}]);
  const [header, first, second, third, end] = lines;

  it.each([
    ['as written', lines],
    ['with CRLF and a BOM', `\ufeff${lines.join('\r\n')}\r\n`],
    ['with blank lines and no last line end', `\n${lines.join('\n \t\n')}`],
    ['gzipped', gzipSync(`\ufeff${lines.join('\r\n')}`)],
    ['as UTF-16', Buffer.from(`\ufeff${lines.join('\r\n')}`, 'utf16le')],
    [
      'with other spacing and escapes',
      lines.map((line) => line.replaceAll('":', '": ').replaceAll('é', '\\u00e9')),
    ],
  ])('takes it %s', async (_, content) => {
    expect(await read(content)).toMatchObject(
      [1, 2, 3].map((version) => ({ version, data: { text: TEXT } })),
    );
  });

  it('takes a stream of confirmations whose oldest were dropped', async () => {
    const events = [7, 8].map((version) => ({ stream: 'confirmations-prod', version }));
    expect(await read(exportOf(events))).toMatchObject(events);
  });

  it.each([
    ['empty', '', 'line 1: the file is empty'],
    ['something else', '{"kind":"List"}\n', 'line 1: this is not a Candor export'],
    ['no JSON', 'apiVersion: v1\n', 'line 1: this is not a Candor export'],
    ['cut between lines', [header, first, second], 'line 3: the export is cut off after this line'],
    ['cut within a line', [header, first, second.slice(0, 99)], 'line 3: it is not one whole JSON record'],
    ['cut within its gzip', gzipSync(header).subarray(0, 40), 'line 1: the gzip data is cut off'],
    ['reordered', [header, second, first, third, end], 'line 2: it holds record 3 where 2 belongs'],
    ['short of a line', [header, '', first, third, end], 'line 4: it holds record 4 where 3 belongs'],
    ['short of its header', [first, second], 'line 1: it holds record 2 where 1 belongs'],
    ['repeating a line', [header, first, first], 'line 3: it holds record 2 where 3 belongs'],
    [
      'edited',
      [header, first, second.replace('prod-agent', 'somebody'), third, end],
      'line 3: its checksum does not match',
    ],
    ['spliced from another', [header, exportOf([{}])[1], second], 'line 3: its checksum does not match'],
    ['followed by another', [...lines, ...lines], 'line 6: there is more after the end'],
    [
      'of a newer format',
      [header.replace('"formatVersion":1', '"formatVersion":2')],
      'line 1: the export has format 2',
    ],
    [
      'holding a newer event',
      exportOf([{}, { schemaVersion: 2 }]),
      'line 3: SomethingHappened has schema version 2',
    ],
    ['holding a malformed event', exportOf([{ recordedAt: 'noon' }]), 'line 2: event.recordedAt: '],
    ['holding a gap', exportOf([{}, { version: 3 }]), 'line 3: deployment-prod/shop/web lacks version 2'],
    [
      'holding half a decision',
      exportOf([{ endsDecision: false }]),
      'line 3: deployment-prod/shop/web ends in the middle',
    ],
  ])('refuses a file that is %s', async (_, content, message) => {
    await expect(read(content)).rejects.toMatchObject({
      code: 'BAD_USER_INPUT',
      message: expect.stringContaining(`backup, ${message}`),
    });
  });
});
