import { badInput } from '#domain/errors';
import { parseCoverage, parseDeploymentReports, parsePodReports } from '#domain/evidence/parse';
import type { DeploymentReport, PodReport } from '#domain/evidence/report';
import { deploymentId, parseDeploymentId } from '#domain/identifiers';
import type { Report } from '#engine/ingest/report';
import type { DeploymentReportInput, PodReportInput } from '../graphql/schema.generated.js';

export function parsePodReport(input: PodReportInput): Report {
  return reportOf(input, parsePodReports(input.deployments));
}

export function parseDeploymentReport(input: DeploymentReportInput): Report {
  const report = reportOf(input, parseDeploymentReports(input.deployments));
  for (const name of input.removed ?? []) add(report, `${input.cluster}/${name}`, null, 'removed');
  const end = input.completeSnapshot;
  if (end) {
    const deployments = new Set(end.deployments.map((name) => `${input.cluster}/${name}`));
    report.snapshotEnd = { coverage: parseCoverage(end.coverage), deployments };
  }
  return report;
}

function reportOf(input: PodReportInput, entries: (DeploymentReport | PodReport)[]): Report {
  const { cluster, epoch, sequence } = input;
  if (sequence < 0) throw badInput('sequence', 'must not be negative');
  const report: Report = {
    cluster,
    epoch,
    sequence,
    viewAt: input.viewAt,
    snapshot: input.snapshot ?? false,
    deployments: new Map(),
    snapshotEnd: null,
  };
  for (const entry of entries) {
    add(
      report,
      deploymentId({ cluster, namespace: entry.namespace, name: entry.name }),
      entry,
      'deployments',
    );
  }
  return report;
}

function add(report: Report, id: string, entry: DeploymentReport | PodReport | null, field: string): void {
  parseDeploymentId(id, field);
  if (report.deployments.has(id)) throw badInput(field, `${id} is in the report twice`);
  report.deployments.set(id, entry);
}
