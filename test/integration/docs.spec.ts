import { existsSync, globSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, it } from '@jest/globals';
import { buildSchema, parse, validate } from 'graphql';

const pages = globSync(['*.md', '{docs,demo,test,k8s,examples}/**/*.md']);
const read = (file: string) => readFileSync(file, 'utf8');
const prose = (file: string) => read(file).replace(/^```.*?^```/gms, '');
const schema = buildSchema(read('schema.graphql'));

const anchorsOf = (file: string) =>
  [...prose(file).matchAll(/^#+ (.*)$/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );

function leadsSomewhere(page: string, link: string) {
  const [path, anchor] = link.split('#');
  const file = path ? join(dirname(page), path) : page;
  return existsSync(file) && (!anchor || anchorsOf(file).includes(anchor));
}

describe.each(pages)('%s', (page) => {
  it('links only to files and headings that exist', () => {
    const links = [...prose(page).matchAll(/\]\((?!https?:)([^)]+)\)/g)].map(([, link]) => link);
    expect(links.filter((link) => !leadsSomewhere(page, link))).toEqual([]);
  });

  it('shows only GraphQL that the schema accepts', () => {
    const examples = [...read(page).matchAll(/^```graphql\n(.*?)^```/gms)].map(([, text]) => parse(text));
    expect(examples.flatMap((example) => validate(schema, example).map(String))).toEqual([]);
  });
});

it('lists every page of the manual in the README', () => {
  expect(globSync('docs/*.md').filter((page) => !read('README.md').includes(`(${page})`))).toEqual([]);
});
