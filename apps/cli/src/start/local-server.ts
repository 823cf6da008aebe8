import type { AgentSettings } from '#agent/run-agent';
import { createLogger } from '#config/logger';
import { VERSION } from '#config/version';
import type { CandorClient } from '#sdk/client';
import { connect } from '../shell/connect.js';
import {
  CreateLocalTokenDocument,
  type CreateLocalTokenMutationVariables,
  RevokeLocalTokenDocument,
} from './access.generated.js';

/** The server in this process, which its agents and workers reach over HTTP like any others. */
export class LocalServer {
  readonly admin: CandorClient;

  constructor(
    private readonly url: string,
    adminToken: string,
    private readonly env: NodeJS.ProcessEnv,
  ) {
    this.admin = connect({ url, token: adminToken });
  }

  /** Runs `work` under a token of its own, so that the audit trail names it. */
  async as(
    input: CreateLocalTokenMutationVariables['input'],
    work: (client: CandorClient) => Promise<void>,
  ): Promise<void> {
    const { createToken } = await this.admin.request(CreateLocalTokenDocument, { input });
    try {
      await work(connect({ url: this.url, token: createToken.token }));
    } finally {
      await this.admin.request(RevokeLocalTokenDocument, { id: createToken.id });
    }
  }

  async runAgent(settings: AgentSettings, signal: AbortSignal): Promise<void> {
    const { runAgent } = await import('#agent/run-agent');
    const { cluster } = settings;
    const { env } = this;
    const logger = createLogger(env).child({ cluster });
    await this.as({ name: `agent of ${cluster}`, roles: ['AGENT'], scopes: [cluster] }, (client) =>
      runAgent(settings, { version: VERSION, client, env, logger, signal }),
    );
  }
}
