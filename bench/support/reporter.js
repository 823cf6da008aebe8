const REPORT =
  'mutation ($input: DeploymentReportInput!) { receipt: reportDeploymentStatuses(input: $input) { appended } }';

/** Speaks the agent's protocol, for measures of the server alone. */
export async function registerReporter(candor, cluster) {
  const { registerAgent } = await candor.graphql(
    'mutation ($input: AgentInput!) { registerAgent(input: $input) { epoch } }',
    { input: { cluster, clusterUid: cluster, agentVersion: 'bench' } },
  );
  let sequence = 0;
  const stamp = () => ({ cluster, epoch: registerAgent.epoch, viewAt: new Date().toISOString() });
  const body = (fields) =>
    JSON.stringify({ query: REPORT, variables: { input: { ...stamp(), sequence: ++sequence, ...fields } } });
  const send = async (text) => (await candor.post(text)).receipt.appended;
  return {
    body,
    send,
    endSnapshot(reports) {
      const deployments = reports.map(({ namespace, name }) => `${namespace}/${name}`);
      const coverage = { namespaces: null, kinds: ['Deployment', 'Pod'], unlisted: [] };
      return send(body({ deployments: [], completeSnapshot: { coverage, deployments } }));
    },
    confirm: () =>
      candor.graphql('mutation ($input: ConfirmationInput!) { confirmView(input: $input) { appended } }', {
        input: { ...stamp(), sequence },
      }),
  };
}
