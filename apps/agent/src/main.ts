import { AGENT_VARIABLES } from '#config/agent-variables';
import { runMain } from '#config/run-main';
import { startAgent } from './start-agent.js';

await runMain(() => startAgent((option) => [process.env, AGENT_VARIABLES[option]]));
