export const RESOURCE_KIND = { apiVersion: 'candor.internal/v1alpha1', kind: 'CandorDeployment' };
export const FINALIZER = 'candor.internal/retire';

export interface ResourceCondition {
  type: 'Ready' | 'Reconciling' | 'Stalled';
  status: 'True' | 'False' | 'Unknown';
  reason: string;
  message: string;
  observedGeneration: number;
  lastTransitionTime: string;
}

export interface ResourceStatus {
  observedGeneration: number;
  deploymentId: string;
  phase: string;
  revision?: number;
  conditions: ResourceCondition[];
}

export interface CandorDeployment {
  metadata: {
    name: string;
    namespace: string;
    uid: string;
    generation: number;
    resourceVersion: string;
    deletionTimestamp?: string;
    finalizers?: string[];
  };
  spec: { driver: string; driverVersion: string; appVersion: string; artifact?: string; parameters?: object };
  status?: Partial<ResourceStatus>;
}
