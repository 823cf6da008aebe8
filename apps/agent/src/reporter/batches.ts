import type { DeploymentReport, PodReport } from '#domain/evidence/report';

/** Below the 1 MiB that common ingress controllers allow by default. */
export const MAX_BATCH_CHARS = 900_000;
const MAX_BATCH_DEPLOYMENTS = 500;

export type Report = DeploymentReport | PodReport;

/** Batches to send one after the other. Different parcels share no deployment, so they may travel together. */
export type Parcel = Report[][];

export const keyOf = ({ namespace, name }: Report): string => `${namespace}/${name}`;
export const hasResources = (report: Report): report is DeploymentReport => 'resources' in report;

/** Takes reports of one type, at most one for each deployment. */
export function* pack(reports: Iterable<Report>, limitChars = MAX_BATCH_CHARS): Generator<Parcel> {
  let batch: Report[] = [];
  let batchChars = 0;
  for (const report of reports) {
    const chars = JSON.stringify(report).length;
    if (chars > limitChars) {
      yield split(report, limitChars).map((part) => [part]);
      continue;
    }
    if (batchChars + chars > limitChars || batch.length === MAX_BATCH_DEPLOYMENTS) {
      yield [batch];
      [batch, batchChars] = [[], 0];
    }
    batch.push(report);
    batchChars += chars + 1;
  }
  if (batch.length > 0) yield [batch];
}

/** Only the last part is judged. Should another decision come between, what removes pods is still to come. */
function split(report: Report, limitChars: number): Report[] {
  const { pods = [], podUids, removedPods, ...head } = report;
  const { namespace, name } = report;
  const parts: Report[] = [];
  let part: Report & { pods: typeof pods } = { ...head, pods: [], continued: true };
  let chars = JSON.stringify(part).length;
  for (const pod of pods) {
    const podChars = JSON.stringify(pod).length + 1;
    if (chars + podChars > limitChars) {
      parts.push(part);
      part = { namespace, name, pods: [], continued: true };
      chars = JSON.stringify(part).length;
    }
    part.pods.push(pod);
    chars += podChars;
  }
  const last =
    podUids || removedPods
      ? [part, { namespace, name, podUids, removedPods }]
      : [{ ...part, continued: undefined }];
  return [...parts, ...last];
}
