import { badInput } from './errors.js';

export interface DeploymentIdParts {
  cluster: string;
  namespace: string;
  name: string;
}

const SLUG = /^[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?$/;
/** A Kubernetes name, with `~kind` after it when two kinds share that name. */
const DEPLOYMENT_NAME = /^[A-Za-z0-9][\w.:-]{0,252}(~[a-z0-9.-]{1,127})?$/;

export const isSlug = (text: string): boolean => SLUG.test(text);
export const isDeploymentName = (text: string): boolean => DEPLOYMENT_NAME.test(text);

export function deploymentId({ cluster, namespace, name }: DeploymentIdParts): string {
  return `${cluster}/${namespace}/${name}`;
}

/** For ids that have already passed `parseDeploymentId`. */
export function splitDeploymentId(id: string): DeploymentIdParts {
  const [cluster = '', namespace = '', name = ''] = id.split('/');
  return { cluster, namespace, name };
}

export function parseDeploymentId(id: string, field = 'deploymentId'): DeploymentIdParts {
  const parts = splitDeploymentId(id);
  const valid = isSlug(parts.cluster) && isSlug(parts.namespace) && isDeploymentName(parts.name);
  if (!valid || deploymentId(parts) !== id) {
    throw badInput(field, `${quote(id)} is not of the form cluster/namespace/name, such as prod/shop/web`);
  }
  return parts;
}

export function parseClusterName(name: string, field = 'cluster'): string {
  if (isSlug(name)) return name;
  throw badInput(field, `${quote(name)} must be 1 to 63 lower-case letters, digits and inner hyphens`);
}

const quote = (text: string): string => JSON.stringify(text.slice(0, 120));
