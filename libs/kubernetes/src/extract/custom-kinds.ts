import type { Readiness } from '#domain/evidence/note';
import { Conditions, isBehind } from './conditions.js';
import { conventionalReadiness, fromCondition, NO_STATUS, NOT_OBSERVED, READY } from './conventions.js';
import { isEmpty, text } from './fields.js';
import { gatewayReadiness, gatewayRouteReadiness } from './gateway-api.js';
import type { Source } from './source.js';

type Rule = (source: Source) => Readiness | undefined;

/** Only kinds that depart from the conventions, by `Kind.group`. A rule that gives nothing leaves it to them. */
const DEPARTURES = new Map<string, Rule>([
  ['Gateway.gateway.networking.k8s.io', gatewayReadiness],
  ['GatewayClass.gateway.networking.k8s.io', gatewayReadiness],
  ['TCPRoute.gateway.networking.k8s.io', gatewayRouteReadiness],
  ['TLSRoute.gateway.networking.k8s.io', gatewayRouteReadiness],
  ['UDPRoute.gateway.networking.k8s.io', gatewayRouteReadiness],
  ['ScaledObject.keda.sh', kedaFallback],
  ['Cluster.postgresql.cnpg.io', postgresCluster],
  ['HorizontalPodAutoscaler.autoscaling', autoscaler],
  ['PodDisruptionBudget.policy', disruptionBudget],
]);

export function customReadiness(source: Source, kindAndGroup: string): Readiness {
  return DEPARTURES.get(kindAndGroup)?.(source) ?? conventionalReadiness(source);
}

/** KEDA stays `Ready` while its metrics fail and it falls back on a fixed count. */
function kedaFallback({ status }: Source): Readiness | undefined {
  const fallback = new Conditions(status).whenTrue('Fallback');
  return fallback && fromCondition('FAILED', fallback);
}

/** CloudNativePG stays `Ready` while it hibernates, is fenced, is not reconciled, or is in the middle of an operation. */
function postgresCluster({ annotations, status }: Source): Readiness | undefined {
  if (annotations['cnpg.io/hibernation'] === 'on') return { state: 'PAUSED', word: 'Hibernated' };
  if (annotations['cnpg.io/reconciliationLoop'] === 'disabled')
    return { state: 'PAUSED', word: 'NotReconciled' };
  if (text(annotations, 'cnpg.io/fencedInstances')?.includes('*')) return { state: 'PAUSED', word: 'Fenced' };
  const phase = text(status, 'phase');
  if (phase === undefined || phase === 'Cluster in healthy state') return undefined;
  return { state: 'PENDING', word: 'NotReady', detail: `Its phase is ${phase}` };
}

function autoscaler({ status }: Source): Readiness | undefined {
  const conditions = new Conditions(status);
  const unable = conditions.whenFalse('AbleToScale') ?? conditions.whenFalse('ScalingActive');
  if (unable && unable.reason !== 'ScalingDisabled') return fromCondition('PENDING', unable);
  return conditions.whenTrue('AbleToScale') && READY;
}

function disruptionBudget({ status, generation }: Source): Readiness {
  if (isEmpty(status)) return NO_STATUS;
  return isBehind(status, generation) ? NOT_OBSERVED : READY;
}
