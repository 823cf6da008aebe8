import { describe, expect, it } from '@jest/globals';
import { imagesOf } from './images.js';
import { render, type RevisionContent } from './render.js';

const OWNER = { cluster: 'prod', namespace: 'shop', name: 'web' };
const rendered = (manifests: string, more: Partial<RevisionContent> = {}) =>
  render(OWNER, { revision: 7, manifests, artifact: null, images: [], source: null, ...more });

const object = (kind: string, metadata = 'name: web', rest = '') =>
  `{apiVersion: v1, kind: ${kind}, metadata: {${metadata}}${rest}}`;
const podWith = (images: string[]) =>
  object('Pod', 'name: web', `, spec: {containers: ${JSON.stringify(images.map((image) => ({ image })))}}`);

describe('render', () => {
  it('marks each object, leaves pod templates alone, and drops what the API server sets', () => {
    const saved = `
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  uid: old
  resourceVersion: "5"
  labels: {team: a}
  annotations: {note: kept, deployment.kubernetes.io/revision: "3"}
spec: {template: {metadata: {labels: {app: web}}}}
status: {replicas: 2}`;
    expect(rendered(saved, { source: 'abc123' })).toEqual([
      {
        apiVersion: 'apps/v1',
        kind: 'Deployment',
        metadata: {
          name: 'web',
          namespace: 'shop',
          labels: { team: 'a', 'candor/applier': 'prod' },
          annotations: {
            note: 'kept',
            'candor/deployment': 'web',
            'candor/revision': '7',
            'candor/content': expect.stringMatching(/^7-[0-9a-f]{12}$/),
            'candor/source': 'abc123',
          },
        },
        spec: { template: { metadata: { labels: { app: 'web' } } } },
      },
    ]);
  });

  it('puts what pods need before the pods', () => {
    const kinds = ['Pod', 'Service', 'LimitRange', 'ConfigMap'];
    const order = rendered(kinds.map((kind) => object(kind)).join('\n---\n')).map(({ kind }) => kind);
    expect(order).toEqual(['ConfigMap', 'Service', 'Pod', 'LimitRange']);
  });

  it('reads scalars as kubectl does', () => {
    const spec =
      ', spec: {mode: 0644, a: yes, b: Off, c: "no", day: 2026-03-01, dir: ., time: 12:30, <<: {m: 1}}';
    expect(rendered(object('Pod', 'name: web', spec))[0].spec).toEqual({
      mode: 420,
      a: true,
      b: false,
      c: 'no',
      day: '2026-03-01',
      dir: '.',
      time: '12:30',
      m: 1,
    });
  });

  const json = { apiVersion: 'v1', kind: 'Service', metadata: { name: 'web' } };
  it.each([
    ['a List', JSON.stringify({ kind: 'List', items: [json] })],
    ['an array', JSON.stringify([json], null, '\t')],
    ['empty documents, a BOM and CRLF', `\ufeff---\r\n# nothing\r\n---\r\n${object('Service')}\r\n---\r\n`],
  ])('reads %s', (_, text) => {
    const [clean] = rendered(object('Service'));
    clean.metadata.annotations['candor/content'] = expect.any(String);
    expect(rendered(text)).toEqual([clean]);
  });

  it.each([
    [object('Secret'), /Secret\/web is a Secret.*ExternalSecret/],
    [object('Service', 'name: web, namespace: bank'), /names the namespace bank/],
    [`${object('Service')}\n---\n${object('Service')}`, /twice/],
    [object('ConfigMap', 'name: web, labels: {candor/inventory: prod}'), /applier's own/],
    [object('Service', 'name: ../x'), /needs apiVersion, kind and metadata.name/],
    [object('Service', 'generateName: web-'), /needs apiVersion, kind and metadata.name/],
    ['a: 1\nb: [', /not valid YAML at line 2/],
    ['# only this', /retire it/],
  ])('refuses %s', (text, cause) => {
    expect(() => rendered(text)).toThrow(cause);
  });

  it.each([
    ['the placeholder', ['candor-artifact', 'app:1'], { artifact: 'app:2' }, ['app:2', 'app:1']],
    [
      'its repository',
      ['r:5000/app@sha256:1', 'proxy:1'],
      { artifact: 'r:5000/app:2' },
      ['r:5000/app:2', 'proxy:1'],
    ],
    ['the only image', ['old:1'], { artifact: 'new:2' }, ['new:2']],
    [
      'the placeholder, with no build',
      ['candor-artifact', 'proxy:1'],
      { images: ['app:2'] },
      ['app:2', 'proxy:1'],
    ],
    [
      'each named repository',
      ['app:1', 'proxy:1', 'db:1'],
      { images: ['proxy:3', 'app:2'] },
      ['app:2', 'proxy:3', 'db:1'],
    ],
    ['images that are there already', ['app:1', 'app:2'], { images: ['app:1', 'app:2'] }, ['app:1', 'app:2']],
    ['the artifact before a named image', ['app:1'], { artifact: 'app:3', images: ['app:2'] }, ['app:3']],
  ])('places an image by %s', (_, written, content, expected) => {
    expect(imagesOf(rendered(podWith(written), content)[0])).toEqual(expected);
  });

  it('never guesses where an image belongs', () => {
    expect(() => rendered(podWith(['a:1', 'b:1']), { artifact: 'c:1' })).toThrow(/image: candor-artifact/);
    expect(() => rendered(podWith(['candor-artifact']))).toThrow(/has no build/);
  });
});
