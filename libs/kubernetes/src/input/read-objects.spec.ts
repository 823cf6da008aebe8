import { gzipSync } from 'node:zlib';
import { describe, expect, it } from '@jest/globals';
import { stringify } from 'yaml';
import { INPUT_LIMIT_BYTES, YAML_LIMIT_BYTES } from './limits.js';
import { readObjects } from './read-objects.js';

const metadata = {
  name: 'web',
  creationTimestamp: '2026-03-01T14:02:00Z',
  annotations: { note: 'é "}{" \\' },
};
const POD = { apiVersion: 'v1', kind: 'Pod', metadata, status: { phase: 'Running' } };
const SERVICE = { apiVersion: 'v1', kind: 'Service', metadata: { name: 'web' } };
const LIST = { apiVersion: 'v1', items: [POD, SERVICE], kind: 'List', metadata: {} };

const json = (value) => JSON.stringify(value, null, 2);
const read = (input) => readObjects(Buffer.from(input));
const utf16 = (text) => Buffer.from(text, 'utf16le');

describe.each([
  ['JSON', json(LIST)],
  ['YAML', stringify(LIST)],
])('a List in %s', (_, text) => {
  it.each([
    ['as it is', text],
    ['with a BOM', `\uFEFF${text}`],
    ['with CRLF', text.replaceAll('\n', '\r\n')],
    ['gzipped', gzipSync(text)],
    ['from a PowerShell redirect', utf16(`\uFEFF${text.replaceAll('\n', '\r\n')}`)],
    ['in big-endian UTF-16', utf16(`\uFEFF${text}`).swap16()],
    ['in UTF-16 with no BOM, gzipped', gzipSync(utf16(text))],
    ['under a warning', `Warning: v1 Endpoints is deprecated in v1.33+; use: EndpointSlice\n${text}`],
    ['under a log line', `E0301 14:02:00.000000 7 memcache.go:287] couldn't get resource list\n${text}`],
    ['pasted with its command', `\`\`\`\n$ kubectl get all -o json\n${text}\n\`\`\`\n`],
    ['in colour', text.replaceAll('Running', '\x1b[0;32mRunning\x1b[0m')],
  ])('is read %s', (_, input) => {
    expect(read(input)).toEqual([POD, SERVICE]);
  });

  it('is refused wherever it is cut off before its kind', () => {
    for (let length = 1; length < text.lastIndexOf('List') + 3; length++) {
      expect(() => read(text.slice(0, length))).toThrow(/^line \d+, column \d+: /);
    }
  });
});

describe('other shapes', () => {
  it.each([
    ['a bare array', json([POD, SERVICE])],
    ['concatenated JSON', json(POD) + json(SERVICE)],
    ['joined files, each with a BOM', `\uFEFF${json(POD)}\n\uFEFF${json({ ...LIST, items: [SERVICE] })}\n`],
    ['JSON with separators', `${json(POD)}\n---\n${json(SERVICE)}`],
    ['multi-document YAML', `# saved\n---\n${stringify(POD)}---\n---\n${stringify(SERVICE)}...\n`],
    [
      'a repeated key, whose last value wins',
      `status: {phase: Failed}\n${stringify(POD)}---\n${stringify(SERVICE)}`,
    ],
    ['YAML 1.1, whose times stay text', `%YAML 1.1\n---\n${stringify([POD, SERVICE])}`],
    ['flow style with a merge key', `[{<<: ${JSON.stringify(POD)}}, ${JSON.stringify(SERVICE)}]`],
    [
      'a typed list from the API',
      json({ apiVersion: 'v1', kind: 'PodList', items: [{ ...POD, kind: undefined }] }) + json(SERVICE),
    ],
  ])('reads %s', (_, input) => {
    expect(read(input)).toEqual([POD, SERVICE]);
  });

  it('reads an empty list, and an object that only looks like a list', () => {
    const custom = { kind: 'AllowList', metadata: { name: 'office' }, items: ['a'] };
    expect(read(json({ ...LIST, items: [] }))).toEqual([]);
    expect(read(json(custom))).toEqual([custom]);
  });
});

describe('refusals', () => {
  const laughs = Array.from({ length: 9 }, (_, n) => `l${n + 1}: &l${n + 1} [${`*l${n},`.repeat(9)}]`);

  it.each([
    ['nothing', ' \n', 'it is empty'],
    [
      'a table',
      'Warning: old\nNAME   READY   STATUS\nweb    1/1     Running\n',
      'line 2, column 1: this is a table',
    ],
    ['kubectl describe', 'Name:         web\nNamespace:    shop\n', 'kubectl describe'],
    [
      'an error above partial output',
      `Error from server (Forbidden): no\n${json(LIST)}`,
      'objects may be missing',
    ],
    ['an error from the API', json({ kind: 'Status', metadata: {}, code: 403 }), 'HTTP 403'],
    ['cut-off JSON', '{\n  "kind": "Pod",\n  "meta', 'line 3, column 8: the JSON is cut off'],
    ['a cut-off second value', `${JSON.stringify(POD)}\n{"kind":`, 'line 2, column 9: the JSON is cut off'],
    [
      'damaged JSON',
      '{\n  "kind": "Pod",\n  "ready": NaN, "metadata": {}\n}',
      'line 3, column 12: the JSON is not valid',
    ],
    ['text after JSON', `${JSON.stringify(POD)}\ndone`, 'line 2, column 1: text follows'],
    [
      'YAML with a tab',
      'kind: Pod\nmetadata:\n\tname: web\nspec: {}\n',
      'line 3, column 1: the YAML is not valid (it is indented with a tab)',
    ],
    [
      'YAML joined with no separator',
      stringify(SERVICE) + stringify(POD),
      'line 5, column 1: a second object',
    ],
    ['an item that is no object', json({ ...LIST, items: [POD, 7] }), 'items[1] is not a Kubernetes object'],
    ['a watch event', json({ type: 'ADDED', object: POD }), 'is a watch event'],
    ['a no-break space', 'kind:\u00A0Pod\nmetadata: {}\n', 'it has a no-break space'],
    ['other JSON', json({ name: 'candor' }), 'has no kind'],
    ['a kubeconfig', 'apiVersion: v1\nkind: Config\nusers: []\n', 'no object metadata'],
    ['cut-off gzip', gzipSync(json(LIST)).subarray(0, 40), 'cut off after byte 40'],
    ['binary data', Buffer.from([0x89, 0x50, 0x4e, 0x47, 0, 0]), 'binary data'],
    ['an alias bomb', ['l0: &l0 x', ...laughs].join('\n'), 'limit of 1000 aliases'],
    ['an alias of itself', 'kind: Pod\nmetadata: &a {self: *a}\n', 'limit of 200 levels'],
    ['deep JSON', '['.repeat(50_000) + ']'.repeat(50_000), 'limit of 200 levels'],
  ])('names the cause for %s', (_, input, message) => {
    expect(() => read(input)).toThrow(
      expect.objectContaining({ code: 'BAD_USER_INPUT', message: expect.stringContaining(message) }),
    );
  });

  it('refuses what is too large before parsing it', () => {
    expect(() => readObjects(new Uint8Array(INPUT_LIMIT_BYTES + 1))).toThrow('limit of 256 MiB');
    expect(() => read(Buffer.alloc(YAML_LIMIT_BYTES + 1, 'a'))).toThrow('limit of 32 MiB for YAML');
  });

  it.each(['{"password": hunter2}', 'password: "hunter2\nkind: [', 'password: *hunter2'])(
    'does not quote %j',
    (input) => {
      expect(() => read(input)).toThrow(
        expect.objectContaining({ message: expect.not.stringContaining('hunter2') }),
      );
    },
  );
});
