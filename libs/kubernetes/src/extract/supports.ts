import type { Readiness } from '#domain/evidence/note';
import { conventionalReadiness, NO_STATUS, readinessOfPhase, READY } from './conventions.js';
import { type Backend, scoped, type ServiceEntry, type SliceEntry, type SupportEntry } from './entries.js';
import { child, children, type Fields, flag, text } from './fields.js';
import { gatewayRouteBackends, gatewayRouteReadiness } from './gateway-api.js';
import { placementOf, type Source } from './source.js';
import { labelPairs } from './template.js';

export const NO_ADDRESS: Readiness = {
  state: 'AWAITING_ADDRESS',
  word: 'NoAddress',
  detail: 'Its load balancer has no address',
};

/** Some Ingress controllers also accept the target's port. */
const PORT_ALIASES = ['port', 'name', 'targetPort'];
/** The AWS controller's word for a backend that an annotation describes. */
const NO_PORT = 'use-annotation';

const portName = (port: Fields): string => text(port, 'name') ?? '';
const hasAddress = (status: Fields): boolean => children(child(status, 'loadBalancer'), 'ingress').length > 0;

export function extractService(source: Source): ServiceEntry {
  const { identity, spec, status, createdAt } = source;
  // Argo Rollouts adds this key to steer traffic, and no template has it.
  const { 'rollouts-pod-template-hash': _steering, ...selector } = child(spec, 'selector');
  return {
    ...identity,
    ...placementOf(source),
    type: 'service',
    createdAt,
    selector: labelPairs(selector),
    external: flag(spec.type === 'ExternalName'),
    ports: children(spec, 'ports').flatMap((port) => PORT_ALIASES.flatMap((key) => text(port, key) ?? [])),
    portsByName: children(spec, 'ports')
      .filter(({ targetPort }) => typeof targetPort === 'string')
      .map(portName),
    awaitsAddress: flag(spec.type === 'LoadBalancer' && !hasAddress(status)),
  };
}

export function extractSlice({ identity, object, labels }: Source): SliceEntry | undefined {
  const service = text(labels, 'kubernetes.io/service-name');
  if (service === undefined) return undefined;
  const ready = children(object, 'endpoints').some(
    (endpoint) => child(endpoint, 'conditions').ready !== false,
  );
  return { ...identity, type: 'slice', service, ready, ports: children(object, 'ports').map(portName) };
}

function supportEntry(source: Source, role: SupportEntry['role'], readiness: Readiness): SupportEntry {
  return {
    ...source.identity,
    ...placementOf(source),
    type: 'support',
    role,
    createdAt: source.createdAt,
    readiness,
  };
}

export function extractIngress(source: Source): SupportEntry {
  const { identity, spec, status } = source;
  const paths = children(spec, 'rules').flatMap((rule) => children(child(rule, 'http'), 'paths'));
  const backends = [
    child(spec, 'defaultBackend'),
    ...[spec, ...paths].map((holder) => child(holder, 'backend')),
  ].flatMap((backend) => ingressBackend(backend, identity.namespace) ?? []);
  const secrets = children(spec, 'tls').flatMap((tls) => text(tls, 'secretName') ?? []);
  return { ...supportEntry(source, 'route', hasAddress(status) ? READY : NO_ADDRESS), backends, secrets };
}

function ingressBackend(backend: Fields, namespace: string): Backend | undefined {
  const name = text(child(backend, 'service'), 'name') ?? text(backend, 'serviceName');
  if (name === undefined) return undefined;
  const given = child(backend, 'service', 'port');
  const port = text(given, 'name') ?? text(given, 'number') ?? text(backend, 'servicePort');
  return { service: scoped(namespace, name), port: port === NO_PORT ? undefined : port };
}

export function extractGatewayRoute(source: Source): SupportEntry {
  return {
    ...supportEntry(source, 'route', gatewayRouteReadiness(source)),
    backends: gatewayRouteBackends(source),
  };
}

export function extractCertificate(source: Source): SupportEntry {
  const readiness = conventionalReadiness(source);
  const issuing = readiness.state === 'PENDING' || readiness.state === 'UNKNOWN';
  const entry = supportEntry(
    source,
    'route',
    issuing ? { ...readiness, state: 'AWAITING_ADDRESS' } : readiness,
  );
  return { ...entry, secrets: [text(source.spec, 'secretName') ?? ''] };
}

export function extractClaim(source: Source): SupportEntry {
  return supportEntry(
    source,
    'support',
    source.status.phase == null ? NO_STATUS : readinessOfPhase(source.status),
  );
}

/** For a kind that has no status to give. It counts toward a deployment only when annotated, and then by existing. */
export function extractInert(source: Source): SupportEntry | undefined {
  const entry = supportEntry(source, 'support', READY);
  return entry.deployment === undefined ? undefined : entry;
}
