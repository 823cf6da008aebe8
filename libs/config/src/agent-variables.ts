/** Each option of the agent can also be set by its variable. An option wins. */
export const AGENT_VARIABLES = {
  cluster: 'CANDOR_CLUSTER',
  kubeconfig: 'CANDOR_KUBECONFIG',
  context: 'CANDOR_CONTEXT',
  from: 'CANDOR_FROM',
  namespace: 'CANDOR_NAMESPACES',
  kind: 'CANDOR_EXTRA_KINDS',
  poll: 'CANDOR_POLL',
  apply: 'CANDOR_APPLY',
  diagnostics: 'CANDOR_DIAGNOSTICS',
  'cluster-uid': 'CANDOR_CLUSTER_UID',
  'ca-file': 'CANDOR_CA_FILE',
  'health-port': 'CANDOR_HEALTH_PORT',
  'health-host': 'CANDOR_HEALTH_HOST',
} as const;

export type AgentOption = keyof typeof AGENT_VARIABLES;

/** The first two arguments of a settings reader, so that its error names the option or variable at fault. */
export type Lookup = (name: AgentOption) => [env: NodeJS.ProcessEnv, name: string];
