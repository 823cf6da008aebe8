import { expect, it } from '@jest/globals';
import { badRolloutReport, readyPod, workload } from '../../../../test/support/observations.js';
import { parseCoverage, parseDeploymentReports, parsePodReports } from './parse.js';

const withPod = (fields: object) => [
  { namespace: 'shop', name: 'web', pods: [{ ...readyPod(), ...fields }] },
];

it('passes a good report through, less the fields that it does not know', () => {
  expect(parseDeploymentReports([{ ...badRolloutReport(), env: 'x' }])).toEqual([badRolloutReport()]);
});

it.each([
  [{}, /^deployments: .*expected array/],
  [[{ namespace: 'Shop', name: 'web' }], /^deployments\[0\]\.namespace: is not the name of a namespace/],
  [[{ namespace: 'shop', name: 'a/b' }], /^deployments\[0\]\.name: is not the name of a deployment/],
  [withPod({ name: 'a\0b' }), /^deployments\[0\]\.pods\[0\]\.name: must not hold NUL/],
  [withPod({ node: '\ud800' }), /pods\[0\]\.node: .*surrogate/],
  [withPod({ workloadUid: '__proto__' }), /workloadUid: is a reserved word/],
  [withPod({ startedAt: 1e18 }), /startedAt: /],
])('refuses %j and names the place', (json, message) => {
  expect(() => parsePodReports(json)).toThrow(
    expect.objectContaining({ code: 'BAD_USER_INPUT', message: expect.stringMatching(message) }),
  );
});

it('needs a coverage to say which namespaces it covers', () => {
  expect(() => parseCoverage({ kinds: [], unlisted: [] })).toThrow(/^coverage\.namespaces: /);
});

it('refuses a deployment of more workloads than can be bound quickly', () => {
  const report = (count: number) => [
    { namespace: 'shop', name: 'web', resources: Array(count).fill(workload()) },
  ];
  expect(parseDeploymentReports(report(500))[0].resources).toHaveLength(500);
  expect(() => parseDeploymentReports(report(501))).toThrow(
    'deployments[0].resources: a deployment may have at most 500 workloads',
  );
});
