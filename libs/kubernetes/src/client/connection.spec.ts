import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { afterAll, describe, expect, it } from '@jest/globals';
import { stringify } from 'yaml';
import { ClusterConnection } from './connection.js';
import { locateCluster } from './locate.js';

const folder = mkdtempSync(join(tmpdir(), 'candor-kubeconfig-'));
afterAll(() => rmSync(folder, { recursive: true }));

function file(name, content) {
  writeFileSync(join(folder, name), content);
  return join(folder, name);
}

const config = (name, server, user = { token: name }) =>
  stringify({
    'current-context': name,
    contexts: [{ name, context: { cluster: name, user: name } }],
    clusters: [{ name, cluster: { server } }],
    users: [{ name, user }],
  });
const open = (files, context?) => new ClusterConnection({ from: 'kubeconfig', files, context }, {});
const authorization = async (connection) => (await connection.requestOptions()).headers?.Authorization;

describe('finding a cluster', () => {
  it('invents no address', () => {
    expect(locateCluster({}, { HOME: folder })).toBeNull();
    expect(locateCluster({}, { KUBECONFIG: join(folder, 'absent') })).toBeNull();
  });

  it('merges KUBECONFIG as kubectl does: absent and empty files are skipped, and the first name wins', () => {
    const files = [
      join(folder, 'absent'),
      file('empty', ''),
      file('a', config('a', 'https://127.0.0.1:1')),
      file('a2', config('a', 'https://127.0.0.1:2')),
      file('b', config('b', 'https://127.0.0.1:3')),
    ];
    const server = (context?) =>
      new ClusterConnection(locateCluster({ context }, { KUBECONFIG: files.join(delimiter) })!, {}).server;
    expect([server(), server('b')]).toEqual(['https://127.0.0.1:1', 'https://127.0.0.1:3']);
  });

  it('reads a file from a PowerShell redirect', () => {
    const text = `\uFEFF${config('a', 'https://127.0.0.1:1').replaceAll('\n', '\r\n')}`;
    expect(open([file('utf16', Buffer.from(text, 'utf16le'))]).context).toBe('a');
  });

  it('names the contexts when the wanted one is missing', () => {
    const files = [file('one', config('a', 'https://127.0.0.1:1'))];
    expect(() => open(files, 'prod')).toThrow(/has no context "prod".*it has: a/);
  });

  it('does not quote a broken file, which holds credentials', () => {
    const files = [file('broken', 'users: [{token: hunter2\n')];
    expect(() => open(files)).toThrow(/^kubeconfig: cannot read (?!.*hunter2)/s);
  });
});

describe('credentials', () => {
  it('come from a token file beside the kubeconfig', async () => {
    file('token', 'from-file\n');
    const files = [file('with-file', config('a', 'https://127.0.0.1:1', { tokenFile: 'token' }))];
    expect(await authorization(open(files))).toBe('Bearer from-file');
  });

  it('are read again after a 401, for the same context', async () => {
    const connection = open([file('rotated', config('a', 'https://127.0.0.1:1'))]);
    file('rotated', config('a', 'https://127.0.0.1:1', { token: 'new' }).replace('context: a', 'context: b'));
    connection.noteRefused();
    expect(await authorization(connection)).toBe('Bearer new');
  });

  it('are not sent over plain HTTP to another machine', async () => {
    expect(await authorization(open([file('plain', config('a', 'http://cluster.invalid'))]))).toBeUndefined();
  });
});
