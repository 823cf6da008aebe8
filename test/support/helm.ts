import { execFile } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { parseAllDocuments } from 'yaml';
import { testKubeconfig } from './cluster.js';

export const chartPath = (name: string) => fileURLToPath(new URL(`../../k8s/${name}`, import.meta.url));

/** Values go in as a file would, so that their types are kept. */
export async function helm(args: string[], values: object = {}) {
  const running = promisify(execFile)('helm', ['--kubeconfig', testKubeconfig, ...args, '--values', '-']);
  running.child.stdin?.on('error', () => undefined).end(JSON.stringify(values));
  return (await running).stdout;
}

export async function renderChart(chart: string, namespace: string, values: object) {
  const text = await helm(['template', chart, chartPath(chart), '--namespace', namespace], values);
  const objects = parseAllDocuments(text).map((document) => document.toJS());
  return { text, objects: objects.filter(Boolean) };
}
