const DETAIL_LIMIT_CHARS = 2000;

/** The API server answered, and refused. */
export class KubernetesError extends Error {
  override readonly name = 'KubernetesError';

  constructor(
    readonly status: number,
    /** Kubernetes' own word, such as `NotFound` or `Conflict`. Empty when a proxy answered. */
    readonly reason: string,
    message: string,
  ) {
    super(message);
  }
}

/** No whole answer came, so a write may or may not have happened. */
export class KubernetesUnreachableError extends Error {
  override readonly name = 'KubernetesUnreachableError';
}

export function hasStatus(error: unknown, ...statuses: number[]): error is KubernetesError {
  return error instanceof KubernetesError && statuses.includes(error.status);
}

/** Reads a `Status` object, or keeps the text of whatever else answered. */
export function refusal(status: number, body: string): KubernetesError {
  try {
    const { reason, message } = JSON.parse(body) as { reason?: unknown; message?: unknown };
    if (typeof message === 'string') {
      return new KubernetesError(status, typeof reason === 'string' ? reason : '', message);
    }
  } catch {
    // A proxy's error page is not JSON.
  }
  return new KubernetesError(status, '', `HTTP ${status} ${body.slice(0, DETAIL_LIMIT_CHARS)}`.trim());
}

/** A failed connection to a name with several addresses has no message, only a code. */
export function messageOf(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  return error.message.trim() || ((error as NodeJS.ErrnoException).code ?? error.name);
}
