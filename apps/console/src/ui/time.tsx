import type { ReactNode } from 'react';
import { useNow } from '../live/use-live.js';
import { formatAge, formatClock, formatInstant } from './format.js';

interface TimeProps {
  at: string;
}

function Time({ at, children }: TimeProps & { children: string }): ReactNode {
  return (
    <time dateTime={at} title={formatInstant(Date.parse(at))}>
      {children}
    </time>
  );
}

/** `4m` */
export function Age({ at }: TimeProps): ReactNode {
  return <Time at={at}>{formatAge(useNow() - Date.parse(at))}</Time>;
}

/** `4m ago` */
export function Ago({ at }: TimeProps): ReactNode {
  return <Time at={at}>{`${formatAge(useNow() - Date.parse(at))} ago`}</Time>;
}

/** `in 4m 10s`, or `4m 10s ago`, counted from now or from a given instant. */
export function Due({ at, from }: TimeProps & { from?: number }): ReactNode {
  const now = useNow();
  const left = Date.parse(at) - (from ?? now);
  return <Time at={at}>{left >= 0 ? `in ${formatAge(left, 2)}` : `${formatAge(-left, 2)} ago`}</Time>;
}

/** `14:02:11` */
export function Clock({ at }: TimeProps): ReactNode {
  return <Time at={at}>{formatClock(Date.parse(at), useNow())}</Time>;
}
