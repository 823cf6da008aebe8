apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: candordeployments.candor.internal
  annotations:
    # Deleting the definition would delete every resource, and so retire its deployment.
    helm.sh/resource-policy: keep
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
spec:
  group: candor.internal
  scope: Namespaced
  names: { kind: CandorDeployment, plural: candordeployments, singular: candordeployment, shortNames: [cdep] }
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources: { status: {} }
      additionalPrinterColumns:
        - { name: Driver, type: string, jsonPath: .spec.driver }
        - { name: Version, type: string, jsonPath: .spec.appVersion }
        - { name: Phase, type: string, jsonPath: .status.phase }
        - { name: Ready, type: string, jsonPath: '.status.conditions[?(@.type=="Ready")].status' }
        - { name: Reason, type: string, jsonPath: '.status.conditions[?(@.type=="Ready")].reason' }
        - { name: Message, type: string, priority: 1, jsonPath: '.status.conditions[?(@.type=="Ready")].message' }
        - { name: Age, type: date, jsonPath: .metadata.creationTimestamp }
      schema:
        openAPIV3Schema:
          description: An app that Candor deploys with a driver, under this name and in this namespace.
          type: object
          required: [spec]
          properties:
            metadata:
              type: object
              properties:
                name: { type: string, maxLength: 53, pattern: '^[a-z0-9-]+$' }
            spec:
              type: object
              required: [driver, driverVersion, appVersion]
              properties:
                driver: { type: string, description: The name of a driver that was added to Candor. }
                driverVersion: { type: string }
                appVersion: { type: string, description: One that the driver supports. }
                artifact: { type: string, description: An image for the driver's chart. }
                parameters:
                  type: object
                  description: Candor's log keeps them, so name Secrets and never hold them.
                  x-kubernetes-preserve-unknown-fields: true
            status:
              type: object
              # A resource that no agent has seen must not pass for ready.
              default: { observedGeneration: -1 }
              properties:
                observedGeneration: { type: integer }
                deploymentId: { type: string }
                phase: { type: string }
                revision: { type: integer }
                conditions:
                  type: array
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [type]
                  items:
                    type: object
                    required: [type, status, reason, message, lastTransitionTime]
                    properties:
                      type: { type: string }
                      status: { type: string, enum: ['True', 'False', Unknown] }
                      reason: { type: string }
                      message: { type: string }
                      observedGeneration: { type: integer }
                      lastTransitionTime: { type: string, format: date-time }
