import type { RecordedEvent } from '../events/envelope.js';
import type { Effects } from './effects.js';
import { fold } from './fold/fold.js';
import { judgeDeployment } from './judge/judge-deployment.js';
import { recordJudgement } from './judge/record-judgement.js';
import type { DeploymentState } from './state.js';

/** Folds one event and, if it ends its decision, judges the deployment. */
export function evolve(state: DeploymentState, event: RecordedEvent): Effects {
  const effects = fold(state, event);
  const judgement = event.endsDecision ? judgeDeployment(state, event.recordedAt) : null;
  if (judgement) recordJudgement(state, judgement, effects);
  return effects;
}
