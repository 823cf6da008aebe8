import { Command, CommandHandler, type ICommandHandler } from '@nestjs/cqrs';
import type { AgentIdentity } from '#domain/cluster/facts';
import { badInput } from '#domain/errors';
import { Engine } from '#engine/engine';
import { registerAgent } from '#engine/ingest/register-agent';
import type { Origin } from '#engine/write/append-facts';
import type { AgentInput, AgentSession } from '../graphql/schema.generated.js';

export class RegisterAgent extends Command<AgentSession> {
  constructor(
    readonly input: AgentInput,
    readonly origin: Origin,
  ) {
    super();
  }
}

@CommandHandler(RegisterAgent)
export class RegisterAgentHandler implements ICommandHandler<RegisterAgent> {
  constructor(private readonly engine: Engine) {}

  async execute({ input, origin }: RegisterAgent): Promise<AgentSession> {
    const agent: AgentIdentity = {
      clusterUid: label('clusterUid', input.clusterUid),
      agentVersion: label('agentVersion', input.agentVersion),
      kubernetesVersion: input.kubernetesVersion ? label('kubernetesVersion', input.kubernetesVersion) : null,
      recording: input.recording ?? false,
    };
    return registerAgent(this.engine, { ...input, agent }, origin);
  }
}

function label(field: string, text: string): string {
  if (/^[ -~]{1,200}$/.test(text)) return text;
  throw badInput(field, 'must be 1 to 200 printable ASCII characters');
}
