import type { z } from 'zod';
import { badInput } from '../errors.js';
import { listOf } from '../first-fault.js';
import { MAX_NAME_CHARS } from './limits.js';
import {
  type Coverage,
  coverage,
  type DeploymentReport,
  deploymentReport,
  type PodReport,
  podReport,
} from './report.js';

const [deploymentReports, podReports] = [listOf(deploymentReport), listOf(podReport)];

/** Fields that a newer agent adds are dropped, so that nothing unchecked reaches the log. */
function parse<T>(schema: z.ZodType<T>, json: unknown, field: string): T {
  const result = schema.safeParse(json);
  if (result.success) return result.data;
  const [issue] = result.error.issues;
  const path = (issue?.path ?? []).map((key) => (typeof key === 'number' ? `[${key}]` : `.${String(key)}`));
  throw badInput(`${field}${path.join('')}`.slice(0, MAX_NAME_CHARS), issue?.message ?? 'is not valid');
}

export const parseDeploymentReports = (json: unknown): DeploymentReport[] =>
  parse(deploymentReports, json, 'deployments');
export const parsePodReports = (json: unknown): PodReport[] => parse(podReports, json, 'deployments');
export const parseCoverage = (json: unknown): Coverage => parse(coverage, json, 'coverage');
