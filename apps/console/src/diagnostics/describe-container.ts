import { plural } from '../ui/format.js';

interface Container {
  state: string;
  reason: string | null;
  exitCode: number | null;
  restarts: number;
}

export function describeContainer({ state, reason, exitCode, restarts }: Container): string {
  const parts = [
    state.toLowerCase(),
    reason,
    exitCode !== null && `exit ${exitCode}`,
    restarts > 0 && plural(restarts, 'restart'),
  ];
  return parts.filter(Boolean).join(', ');
}
