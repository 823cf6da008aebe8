import { globSync, readFileSync } from 'node:fs';
import { describe, expect, it } from '@jest/globals';
import { buildSchema, getIntrospectionQuery, Kind, parse, print, separateOperations } from 'graphql';
import { InvalidRequest } from '#host/http/errors';
import { mayHoldUnstorableText } from '../limits/check-variables.js';
import { readLimits } from '../limits/limits.js';
import { Admission } from './admission.js';

const admission = new Admission(buildSchema(readFileSync('schema.graphql', 'utf8')), readLimits({}));
const times = (count: number, text: (at: number) => string) =>
  Array.from({ length: count }, (_, at) => text(at)).join(' ');
const REPORT =
  'mutation ($input: DeploymentReportInput!) { reportDeploymentStatuses(input: $input) { appended } }';
const report = (input: object) => ({
  input: {
    cluster: 'prod',
    epoch: 1,
    sequence: 1,
    viewAt: '2026-03-01T14:02:00Z',
    deployments: [],
    ...input,
  },
});

function refusal(query: string, variables?: Record<string, unknown>, operationName?: string) {
  try {
    admission.admit({ query, variables, operationName });
  } catch (error) {
    return error;
  }
  return null;
}

describe('admission', () => {
  const pages = `query ($n: Int) { ${times(60, (at) => `a${at}: podStatuses(first: $n) { ...Page }`)} }
    fragment Page on PodStatusConnection { nodes { id name phase ready restarts } }`;
  const doubling = `{ ...F0 } ${times(40, (at) => `fragment F${at} on Query { ...F${at + 1} ...F${at + 1} }`)}
    fragment F40 on Query { __typename }`;

  it.each([
    ['DEPTH', `{ __type(name: "Query") { ${'ofType { '.repeat(19)} name ${'}'.repeat(20)} }`, {}],
    ['ALIASES', `{ ${times(101, (at) => `a${at}: __typename`)} }`, {}],
    ['ALIASES', `{ ${times(102, () => '... { __typename }')} }`, {}],
    ['COST', pages, { n: 1000 }],
    ['QUERY_SIZE', doubling, {}],
    ['QUERY_SIZE', `{ __typename } #${'x'.repeat(70_000)}`, {}],
    ['QUERY_SIZE', `{ deploymentStatuses(filter: { ids: [${'1 '.repeat(5000)}] }) { totalCount } }`, {}],
    ['BATCH_SIZE', REPORT, report({ deployments: Array(10_001).fill({}) })],
    ['BATCH_SIZE', REPORT, report({ removed: Array(200_001).fill('a/b') })],
  ])('refuses a request over the limit %s', (reason, query, variables) => {
    expect(refusal(query, variables)).toMatchObject({ code: 'LIMIT_EXCEEDED', details: { reason } });
  });

  it.each([
    [{ pods: Array(10_001).fill({}) }, '.pods: has 10001 items, and the limit is 10000'],
    [
      { pods: [{ containers: [1, ...Array(10_000).fill([])] }] },
      '.pods[0].containers: has 10001 items, and the limit is 10000',
    ],
    [{ podUids: Array(200_001).fill('') }, '.podUids: has 200001 items, and the limit is 200000'],
    [{ a: { ...Array(10_001).fill('') } }, '.a: has 10001 keys, and the limit is 10000'],
    [{ ['k'.repeat(1025)]: 1 }, ': has 1025 characters in a key, and the limit is 1024'],
  ])('looks for limits inside lists: %#', (entry, problem) => {
    expect(refusal(REPORT, report({ deployments: [{}, entry] }))).toMatchObject({
      code: 'LIMIT_EXCEEDED',
      message: `input.deployments[1]${problem}`,
    });
  });

  it('refuses deep nesting, in a variable and in a literal', () => {
    const deep = '['.repeat(70) + ']'.repeat(70);
    const literal = `mutation { reportDiagnostics(input: { id: 1, bundle: ${deep} }) }`;
    for (const error of [refusal(literal), refusal(REPORT, report({ deployments: JSON.parse(deep) }))])
      expect(error).toMatchObject({ code: 'BAD_USER_INPUT', message: expect.stringMatching(/64 levels$/) });
  });

  it('counts each repeat of a variable', () => {
    const query = (uses: number) =>
      `query ($a: ID!) { phaseCounts(filter: { ids: [${times(uses, () => '$a')}] }) { count } }`;
    const variables = { a: 'x'.repeat(1_000_000) };
    expect(refusal(query(9), variables)).toBeNull();
    expect(refusal(query(10), variables)).toMatchObject({ details: { reason: 'QUERY_SIZE' } });
  });

  const aliased = (count: number, field: string) => `{ ${times(count, (at) => `a${at}: ${field}`)} }`;

  it.each([
    [25, 'healthGroups(by: STACK, first: 1) { totalCount }'],
    [25, 'phaseCounts(filter: { search: "a" }) { count }'],
    [12, 'deploymentStatuses(filter: { search: "a" }, first: 1) { ... { totalCount } }'],
    [62, 'deploymentStatuses(order: WORST_FIRST, first: 1) { totalCount }'],
    [20, 'podStatuses(first: 1) { totalCount }'],
    [12, 'events(filter: { revision: 7 }, first: 1) { totalCount }'],
    [71, 'clusterHealth(cluster: "a") { conditions { pods } deployments(first: 1) { totalCount } }'],
    [25, 'stageDurations { stage }'],
  ])('charges for work, and lets in %d of %s', (most, field) => {
    expect(admission.admit({ query: aliased(most, field) }).kind).toBe('scan');
    expect(refusal(aliased(most + 1, field))).toMatchObject({ details: { reason: 'COST' } });
  });

  it.each([
    'deploymentStatus(id: "a/b/c") { phase }',
    'stackHealth(stack: "a") { conditions { pods } deployments(first: 1) { totalCount } }',
    'phaseCounts(filter: { namespace: "a" }) { count }',
    'healthGroups(by: STACK, filter: { stack: "a" }) { totalCount }',
  ])('lets in 100 of %s', (field) => {
    expect(refusal(aliased(100, field))).toBeNull();
  });

  const CONFIRM = 'confirmView(input: { cluster: "a", epoch: 1, sequence: 1, viewAt: "" }) { cursor }';

  it.each([
    ['{ deploymentStatus(id: "a/b/c") { phase } }', 'read'],
    ['{ deploymentStatuses(filter: { namespace: "a" }) { nodes { conditions { pods } } } }', 'read'],
    ['{ ...F } fragment F on Query { phaseCounts { count } }', 'scan'],
    [`mutation { ${CONFIRM} }`, null],
    [`mutation { ${CONFIRM} revokeToken(id: 1) { id } }`, 'write'],
  ])('runs %s in the share %s', (query, kind) => {
    expect(admission.admit({ query }).kind).toBe(kind);
  });

  it('counts cost by the page size of each request', () => {
    expect(refusal(pages, { n: 10 })).toBeNull();
  });

  it('lets in introspection, and the end of a snapshot of 30,000 deployments', () => {
    expect(refusal(getIntrospectionQuery())).toBeNull();
    const completeSnapshot = { coverage: {}, deployments: Array(30_000).fill('shop/web') };
    expect(refusal(REPORT, report({ completeSnapshot }))).toBeNull();
  });

  it("lets in every operation of Candor's own clients, with full pages", () => {
    const files = globSync('{apps/console,apps/cli,apps/agent,libs/sdk}/src/**/*.graphql');
    const all = files.flatMap((file) =>
      parse(readFileSync(file, 'utf8')).definitions.map((node) => ({ file, node })),
    );
    const documents = [...Map.groupBy(all, ({ file }) => file).values()].flatMap((group) =>
      Object.values(separateOperations({ kind: Kind.DOCUMENT, definitions: group.map(({ node }) => node) })),
    );
    expect(documents.length).toBeGreaterThan(10);
    for (const document of documents) {
      // Without its variables, an operation is refused before its cost is counted.
      const query = print(document)
        .replace(/(\$\w+: [\w[\]!]*[\w\]])!/g, '$1')
        .replace(/first: \$\w+/g, 'first: 1000');
      expect(refusal(query) ?? {}).not.toHaveProperty('code');
    }
  });

  it.each([
    ['{ ...A } fragment A on Query { ...A }', {}],
    ['{ ...Missing }', {}],
    ['{ nothing }', {}],
    ['{ viewer {', {}],
    ['{"kind": "Document", "definitions": []}', {}],
    [REPORT, report({ epoch: 'one' })],
  ])('finds %s invalid', (query, variables) => {
    expect(refusal(query, variables)).toBeInstanceOf(InvalidRequest);
  });

  it.each([
    [report({ deployments: [{ name: 'a\0b' }] }), 'input.deployments[0].name: holds a NUL character'],
    [report({ deployments: [{ 'a\0': 1 }] }), 'input.deployments[0]: holds a NUL character'],
    [report({ cluster: '\ud83d' }), 'input.cluster: holds half of a surrogate pair'],
  ])('names text that cannot be stored', (variables, message) => {
    expect(mayHoldUnstorableText(JSON.stringify(variables))).toBe(true);
    expect(refusal(REPORT, variables)).toMatchObject({ code: 'BAD_USER_INPUT', message });
  });

  it('refuses NUL in a literal, however it is written', () => {
    expect(refusal('{ stackHealth(stack: "\\u{0}") { stack } }')).toMatchObject({
      message: 'query: holds a NUL character',
    });
  });

  it('hands on only the operation that was named', () => {
    const query = 'query A { __typename } query B { viewer { name } }';
    expect(admission.admit({ query, operationName: 'B' }).source).toBe(
      'query B {\n  viewer {\n    name\n  }\n}',
    );
    expect(refusal(query)).toMatchObject({ details: { field: 'operationName' } });
  });
});
