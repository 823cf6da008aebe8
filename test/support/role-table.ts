import type { Role } from '#domain/access/principal';

const AUDIENCES = {
  anyone: ['VIEWER', 'DEPLOYER', 'OPERATOR', 'WORKER', 'AGENT', 'ADMIN', 'AUDITOR', 'LOGS'],
  viewers: ['VIEWER', 'DEPLOYER', 'OPERATOR', 'ADMIN', 'AUDITOR', 'LOGS'],
  imageReaders: ['DEPLOYER', 'OPERATOR', 'ADMIN', 'AUDITOR'],
  deployers: ['DEPLOYER', 'OPERATOR', 'ADMIN'],
  detailReaders: ['OPERATOR', 'ADMIN', 'AUDITOR'],
  logReaders: ['OPERATOR', 'ADMIN', 'AUDITOR', 'LOGS'],
  logFetchers: ['OPERATOR', 'ADMIN', 'LOGS'],
  operators: ['OPERATOR', 'ADMIN'],
  admins: ['ADMIN'],
  agents: ['AGENT', 'ADMIN'],
  controllers: ['CONTROLLER', 'ADMIN'],
  leaseHolders: ['WORKER', 'AGENT', 'ADMIN'],
  manifestReaders: ['DEPLOYER', 'OPERATOR', 'WORKER', 'AGENT', 'ADMIN', 'AUDITOR'],
} satisfies Record<string, Role[]>;

/**
 * Who can read each field of the schema, by any path. It is kept apart from `@allow` on purpose:
 * a new field fails the tests until it is given an audience here.
 */
const FIELDS: Record<keyof typeof AUDIENCES, Record<string, string>> = {
  anyone: {
    Query: 'viewer server',
    Server: 'version time staleAfterMs projecting historyFrom',
    Viewer: 'name roles scopes expiresAt',
  },
  viewers: {
    Query: `clusters stackHealth clusterHealth healthGroups statusHistory revisions revision
      deploymentStatus deploymentStatuses phaseCounts podStatuses latestRelease cleanedUpRuns
      incidents incident changes timeline report tasks task environments driverDeployments backups backup`,
    Subscription: 'deploymentStatusChanged',
    Actor: 'kind name onBehalfOf',
    Attempt: 'kind step number startedAt endedAt outcome',
    Change: 'at deploymentId revision kind summary actor source',
    ChangeConnection: 'nodes pageInfo',
    Incident: 'id cause title message nextAction owner startedAt endedAt memberCount openCount members',
    IncidentConnection: 'nodes pageInfo',
    IncidentMember: 'deploymentId revision reason message startedAt endedAt outcome',
    ReportRow: `name availability upMs downMs unknownMs releases failedReleases changeFailureRate timeToRunningMs
      recoveries timeToRestoreMs`,
    ServiceReport: 'from to total nodes pageInfo totalCount',
    TimelineConnection: 'nodes pageInfo',
    TimelineEntry: 'at subject revision phase health reason message removed actor',
    Cluster: 'name freshness reason confirmedAt agentVersion kubernetesVersion recording unreadableKinds',
    ClusterHealth: 'cluster health deploymentCount phaseCounts podsReady podsTotal conditions deployments',
    Condition: 'reason pods',
    DeploymentStatus: `id cluster namespace name stack kind phase stage reason since health freshness
      lastKnownPhase observedAt staleAt desiredRevision servingRevision podsWanted podsReady podsTotal
      conditions resources message unknowns nextAction nextActionOwner retrySafe logUrl unaccountedChange
      repairSuspended removed needsAttention step`,
    DeploymentStatusConnection: 'nodes pageInfo totalCount',
    GroupHealth: 'name staleAt health deploymentCount phaseCounts podsReady podsTotal',
    GroupHealthConnection: 'nodes pageInfo totalCount',
    PageInfo: 'hasNextPage endCursor',
    PhaseCount: 'phase count needingAttention',
    PodStatus: 'id deploymentId name revision phase ready restarts reason startedAt freshness observedAt',
    PodStatusConnection: 'nodes pageInfo totalCount',
    Release: 'stack startedAt revisions',
    ResourceReadiness: 'kind name ready reason',
    Revision: `deploymentId number origin openedAt actor source work bound rollbackOf repairOf outcome endedAt
      stages attempts steps driver automaticRollback`,
    Backup:
      'deploymentId id state revision driver driverVersion appVersion actor requestedAt endedAt expiresAt restorable',
    BackupConnection: 'nodes pageInfo totalCount',
    DriverContent: 'driver driverVersion digest appVersion environment jobs promotedFrom restoredFrom',
    DriverDeployment: 'status revision proven serving ownedByResource',
    DriverDeploymentConnection: 'nodes pageInfo totalCount',
    Environment: 'id name cluster namespace rollBackOnFailure createdAt',
    PromotionSource: 'environment revision',
    RestoreSource: 'backup',
    RevisionConnection: 'nodes pageInfo totalCount',
    StackHealth: 'stack health deploymentCount phaseCounts podsReady podsTotal conditions deployments',
    StageTime: 'phase stage from to',
    StatusTransition: `id at revision phase stage reason health lastKnownPhase message removed task actor
      eventIds`,
    StatusTransitionConnection: 'nodes pageInfo totalCount',
    TaskNote: 'name state',
    Step: 'name when',
    Task: 'id name state revision actor requestedAt endedAt result',
    TaskConnection: 'nodes pageInfo totalCount',
    UnaccountedChange: 'at',
  },
  deployers: {
    Mutation: `recordIntent retryDeployment cancelDeployment rollBackDeployment retireDeployment deployWithDriver
      promote backUp restore`,
    IntentReceipt: 'deploymentId revision taskId cursor',
  },
  imageReaders: {
    Query: 'rollbackTargets drivers renderRevision',
    Backup: 'artifact location',
    Driver: 'name version digest description appVersions jobs parameterSchema origin addedBy addedAt',
    DriverContent: 'artifact parameters values',
    Environment: 'parameters',
    Change: 'why images chart',
    DeploymentStatus: 'nextCommand',
    Task: 'parameters',
    RollbackTarget: 'revision by command',
    Revision: 'images',
  },
  logReaders: {
    Query: 'diagnostics deploymentDiagnostics',
    Backup: 'detail',
    LastLog: 'pod container lines',
    ContainerDiagnostics: `name init ready restarts state reason exitCode message log previousLog logError`,
    Diagnostics: `id deploymentId revision state automatic requestedBy requestedAt finishedAt expiresAt
      error bundle lastLog`,
    DiagnosticsBundle: 'pods podsOmitted events truncated notes',
    KubernetesEvent: 'at type reason object message count',
    PodDiagnostics: 'name phase ready message containers',
  },
  logFetchers: { Mutation: 'requestDiagnostics' },
  operators: {
    Mutation: 'setRepairSuspended createMute removeMute createEnvironment editEnvironment removeEnvironment',
  },
  detailReaders: {
    Query: 'events stageDurations webhookDeliveries workQueue mutes environmentEdit',
    EnvironmentEdit: 'environment changes redeployments',
    Redeployment: 'deploymentId appVersion changes revision problem',
    Change: 'object fields manager',
    Incident: 'subject',
    IncidentMember: 'rawText',
    Mute: 'id scope why createdBy createdAt endsAt',
    Attempt: 'worker',
    Cluster: 'operator',
    ClusterOperatorDetail: 'uid epoch namespaces unreadable rawText',
    ContainerDetail: 'name image init ready restarts state reason exitCode',
    DeploymentStatus: 'operator',
    Event: `id cursor type recordedAt occurredAt actor correlationId cluster deploymentId revision attempt
      summary rejection data`,
    EventConnection: 'nodes pageInfo totalCount',
    OperatorDetail: `attempt leaseHolder leaseExpiresAt correlationId expectedEvidence deadline rawText
      provenance`,
    PodDiagnostics: 'node',
    PodOperatorDetail: 'node containers images rawText provenance',
    PodStatus: 'operator',
    ProjectorStatus: 'lagMs caughtUpAt holder',
    Revision: 'changedFields manager',
    Server: 'projector',
    Task: 'detail',
    StageDuration: 'stage revisions medianMs p95Ms',
    UnaccountedChange: 'images fields manager',
    UnreadableKind: 'kind namespace detail',
    WebhookDelivery: `id notificationId webhookId webhookName type subject state attempts createdAt
      lastAttemptAt nextAttemptAt lastStatusCode lastError`,
    WebhookDeliveryConnection: 'nodes pageInfo totalCount',
    WorkItem:
      'deploymentId revision kind task attempt queuedAt availableAt workerAlive leaseHolder leaseExpiresAt',
    WorkItemConnection: 'nodes pageInfo totalCount',
  },
  admins: {
    Query: 'tokens webhooks badges erasure retention',
    Mutation:
      'createToken revokeToken retireCluster createWebhook deleteWebhook redeliverWebhook createBadge revokeBadge eraseScope addDriver',
    Badge: 'id label deploymentId stack createdBy createdAt',
    Retention: 'keepSeconds active before events deployments removedDeployments',
    Erasure: 'scope deployments clusters observed tokens webhooks badges mutes environments',
    CreatedBadge: 'badge svgUrl jsonUrl',
    ClusterReceipt: 'name cursor',
    CreatedToken: 'token id name roles scopes expiresAt',
    CreatedWebhook: 'webhook secret',
    Token: 'id name roles scopes createdAt createdBy expiresAt revokedAt',
    Webhook:
      'id name origin format scopes stack phases health graceSeconds incidents forOperators disabledAt createdAt',
  },
  agents: {
    Query: 'applyTargets',
    Mutation: `claimDiagnostics reportDiagnostics reportRepair registerAgent reportDeploymentStatuses
      reportPodStatuses confirmView reportContactLost`,
    AgentSession: 'epoch serverTime staleAfterMs',
    ApplyTarget: 'deploymentId revision repairSuspended retired',
    DiagnosticsRequest: 'id deploymentId maxBytes pods podsOmitted resources',
    ReportReceipt: 'appended cursor serverTime resync',
  },
  controllers: {
    Query: 'resourceVerdicts',
    Mutation: 'recordResource releaseResource',
    ResourceVerdict:
      'deploymentId uid generation specHash revision phase reason message nextAction runsGeneration retired',
  },
  leaseHolders: {
    Mutation: 'claimWork renewLease reportProgress',
    EvidenceReceipt: 'accepted rejection expiresAt cursor',
    Lease: `taskId parameters step stepFailures token kind deploymentId revision attempt expiresAt leaseSeconds source artifact images task
      correlationId`,
  },
  manifestReaders: {
    Query: 'manifests',
    Manifests: 'stepsApart deploymentId revision manifests artifact images source',
  },
};

/** By `Type.field`. */
export const ROLES_BY_FIELD: Record<string, Role[]> = Object.fromEntries(
  Object.entries(FIELDS).flatMap(([audience, types]) =>
    Object.entries(types).flatMap(([type, fields]) =>
      fields.split(/\s+/).map((field) => [`${type}.${field}`, AUDIENCES[audience]]),
    ),
  ),
);
