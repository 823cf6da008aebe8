import type { Command } from 'commander';

interface CommandEntry {
  name: string;
  summary: string;
  group: string;
  load: () => Promise<{ register(program: Command): void }>;
}

type Row = [name: string, summary: string, load: CommandEntry['load']];

const group = (heading: string, rows: Row[]): CommandEntry[] =>
  rows.map(([name, summary, load]) => ({ name, summary, group: heading, load }));

export const COMMANDS: CommandEntry[] = [
  ...group('Read:', [
    ['status', 'Show what state deployments are in', () => import('../commands/status.js')],
    ['history', 'Show a timeline, or query the audit trail', () => import('../commands/history.js')],
    [
      'diagnose',
      "Fetch a deployment's pod states, events and last log lines",
      () => import('../commands/diagnose.js'),
    ],
    [
      'explain',
      'Judge a namespace or saved kubectl output, with no server',
      () => import('../commands/explain.js'),
    ],
  ]),
  ...group('On call:', [
    ['incidents', 'List troubles that share a cause', () => import('../commands/incidents.js')],
    ['changes', 'Show what was changed', () => import('../commands/changes.js')],
    ['mute', 'Hold back notifications for a time', () => import('../commands/mute.js')],
    ['report', 'Show availability and how releases went', () => import('../commands/report.js')],
  ]),
  ...group('Release:', [
    [
      'rollout',
      'Stand in for kubectl rollout status, with no server',
      () => import('../commands/rollout.js'),
    ],
    ['deploy', 'Record the intent to deploy', () => import('../commands/deploy.js')],
    ['wait', 'Wait for proof that a release runs', () => import('../commands/wait.js')],
    ['retry', 'Try a failed or cancelled revision again', () => import('../commands/retry.js')],
    ['cancel', 'Cancel the revision that is under way', () => import('../commands/cancel.js')],
    ['rollback', 'Go back to an earlier revision', () => import('../commands/rollback.js')],
    ['retire', 'Take a deployment out of service', () => import('../commands/retire.js')],
    ['repair', 'Suspend or resume drift repair', () => import('../commands/repair.js')],
    ['tasks', 'List one-off tasks and their results', () => import('../commands/tasks.js')],
    ['work', 'Run a build or task under a lease', () => import('../commands/work.js')],
  ]),
  ...group('Deploy with drivers:', [
    ['driver', 'Check, render, add and list drivers', () => import('../commands/driver.js')],
    ['env', 'Manage environments, and see what is proven in each', () => import('../commands/env.js')],
    [
      'promote',
      'Deploy what is proven in one environment to another',
      () => import('../commands/promote.js'),
    ],
    ['backup', 'Back a deployment up, or list its backups', () => import('../commands/backup.js')],
    ['restore', 'Restore a backup', () => import('../commands/restore.js')],
  ]),
  ...group('Run:', [
    ['start', 'Try Candor on your current cluster, or on a recording', () => import('../commands/start.js')],
    ['serve', 'Run the API, projector and console in one process', () => import('../commands/serve.js')],
    ['api', 'Run the API and console alone', () => import('../commands/api.js')],
    ['projector', 'Run the projector alone', () => import('../commands/projector.js')],
    ['agent', 'Observe a cluster and report to the server', () => import('../commands/agent.js')],
  ]),
  ...group('Sign in:', [
    ['login', 'Sign in through the identity provider', () => import('../commands/login.js')],
    ['logout', 'End that session', () => import('../commands/logout.js')],
  ]),
  ...group('Administer:', [
    ['token', 'Create, list and revoke tokens', () => import('../commands/token.js')],
    ['badge', 'Create, list and revoke public badges', () => import('../commands/badge.js')],
    ['cluster', 'Add, list and retire clusters', () => import('../commands/cluster.js')],
    ['webhook', 'Manage notifications', () => import('../commands/webhook.js')],
    ['retention', 'Show what retention would delete', () => import('../commands/retention.js')],
    ['erase', 'Remove a tenant for good', () => import('../commands/erase.js')],
    ['rules', 'Test health rules for custom kinds', () => import('../commands/rules.js')],
    ['log', 'Export, import and verify the event log', () => import('../commands/log.js')],
    ['replay', 'Fold an exported log, with no server', () => import('../commands/replay.js')],
    ['rebuild', 'Rebuild the read models from the log', () => import('../commands/rebuild.js')],
  ]),
];
