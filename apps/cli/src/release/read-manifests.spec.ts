import { writeFileSync } from 'node:fs';
import { expect, it } from '@jest/globals';
import { parseAllDocuments } from 'yaml';
import { configMap } from '../../../../test/support/manifests.js';
import { scratchFolder } from '../../../../test/support/scratch.js';
import { readManifests } from './read-manifests.js';

const scratch = scratchFolder();
const yaml = (name, kind = 'ConfigMap') => `apiVersion: v1\nkind: ${kind}\nmetadata:\n  name: ${name}\n`;

/** After a good file, so that a fault must be placed in its own. */
function read(content) {
  writeFileSync(scratch('first.yaml'), yaml('first'));
  writeFileSync(scratch('second.yaml'), content);
  return readManifests([scratch('first.yaml'), scratch('second.yaml')], 'shop');
}

it.each([
  [
    'JSON values in a row',
    ['a', 'b'].map((name) => JSON.stringify(configMap(name), null, 2)).join('\n'),
    ['a', 'b'],
  ],
  ['a template that rendered only a comment', '# Source: chart/templates/off.yaml\n', []],
  ['a repeated label', `${yaml('a')}  labels: { app: a, app: a }\n`, ['a']],
])('reads %s', async (_, content, names) => {
  const objects = parseAllDocuments(await read(content), { uniqueKeys: false }).flatMap(
    (each) => each.toJS() ?? [],
  );
  expect(objects.map(({ metadata }) => metadata.name)).toEqual(['first', ...names]);
});

it.each([
  ['two objects and no ---', yaml('a') + yaml('b'), 'line 5, column 1: a second object starts here'],
  ['a tab', yaml('a').replace('  ', '\t'), 'line 4, column 1: the YAML is'],
  ['a no-break space', yaml('a').replace(': ', ':\u00A0'), 'it has a no-break space'],
  [
    'Latin-1',
    Buffer.from(`${yaml('a')}data: { word: café }\n`, 'latin1'),
    'line 5, column 18: this is not UTF-8',
  ],
  ['JSON that is cut off', JSON.stringify(configMap('a')).slice(0, -9), 'the JSON is cut off'],
  ['a Secret', yaml('a', 'Secret'), '"Secret/a" is a Secret'],
  ['no content', '\n', 'it is empty'],
])('refuses a file with %s, and names it', async (_, content, cause) => {
  const { code, message } = await read(content).catch((error) => error);
  expect(code).toBe('BAD_USER_INPUT');
  expect(message).toContain(`${scratch('second.yaml')}: `);
  expect(message).toContain(cause);
});
