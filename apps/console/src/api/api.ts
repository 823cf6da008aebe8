import { Client, fetchExchange, type AnyVariables, type CombinedError, type TypedDocumentNode } from 'urql';

const QUERY_TIMEOUT_MS = 15_000;
/** It may have to render a chart. */
const MUTATION_TIMEOUT_MS = 90_000;

const fetchWithin =
  (timeoutMs: number): typeof fetch =>
  (url, init) =>
    fetch(url, { ...init, signal: AbortSignal.timeout(timeoutMs) });

export class ApiError extends Error {
  constructor(
    message: string,
    /** The server's `extensions.code`, or `UNREACHABLE`. */
    readonly code: string,
  ) {
    super(message);
  }
}

/** Queries and mutations, with no cache: a kept answer is what the console must not show. */
export class Api {
  readonly #client: Client;

  constructor(
    token: string,
    private readonly onRefused: () => void,
  ) {
    this.#client = new Client({
      url: '/graphql',
      exchanges: [fetchExchange],
      preferGetMethod: false,
      fetchOptions: { headers: { authorization: `Bearer ${token}` } },
      fetch: fetchWithin(QUERY_TIMEOUT_MS),
    });
  }

  async query<Data, Variables extends AnyVariables>(
    document: TypedDocumentNode<Data, Variables>,
    variables: NoInfer<Variables>,
  ): Promise<Data> {
    return this.#unwrap(await this.#client.query(document, variables));
  }

  async mutate<Data, Variables extends AnyVariables>(
    document: TypedDocumentNode<Data, Variables>,
    variables: NoInfer<Variables>,
  ): Promise<Data> {
    return this.#unwrap(
      await this.#client.mutation(document, variables, { fetch: fetchWithin(MUTATION_TIMEOUT_MS) }),
    );
  }

  #unwrap<Data>({ data, error }: { data?: Data; error?: CombinedError }): Data {
    if (data && !error) return data;
    const failure = describe(error);
    if (failure.code === 'UNAUTHENTICATED') this.onRefused();
    throw failure;
  }
}

function describe(error: CombinedError | undefined): ApiError {
  const [first] = error?.graphQLErrors ?? [];
  if (first) {
    const { code, field } = first.extensions;
    return new ApiError(inWords(first.message, field), typeof code === 'string' ? code : 'INTERNAL');
  }
  const status = (error?.response as Response | undefined)?.status;
  if (status === undefined) return new ApiError('The server did not answer.', 'UNREACHABLE');
  return new ApiError(
    `The server answered with HTTP ${status}.`,
    status === 401 ? 'UNAUTHENTICATED' : 'UNREACHABLE',
  );
}

/** What the page calls the values that it sends. */
const FIELD_WORDS: Partial<Record<string, string>> = {
  at: 'That time',
  from: 'The start',
  label: 'The label',
  search: 'A search',
  why: 'The reason',
  scope: 'The scope',
  seconds: 'The duration',
  appVersion: 'The app version',
  artifact: 'The image',
  name: 'The name',
  cluster: 'The cluster',
  namespace: 'The namespace',
  parameters: 'The parameters',
};

/** The server begins a refusal with the name of the API's field, which nobody sees here. */
function inWords(message: string, field: unknown): string {
  if (typeof field !== 'string' || !message.startsWith(`${field}: `)) return message;
  if (field === 'expectedRevision')
    return 'Another revision has opened since you chose this, so nothing was done. Close this and look again.';
  const problem = message.slice(field.length + 2);
  if (field.startsWith('parameters.')) return `The parameter ${field.replace('parameters.', '')} ${problem}.`;
  if (field === 'chart') return `The driver’s chart: ${problem}.`;
  // An id begins these, and must keep its case.
  if (/^[\w-]+[/@]/.test(problem)) return `${problem}.`;
  const lacksSubject = /^(is|must|may) /.test(problem);
  return lacksSubject
    ? `${FIELD_WORDS[field] ?? 'That value'} ${problem}.`
    : `${problem.charAt(0).toUpperCase()}${problem.slice(1)}.`;
}

export const asError = (thrown: unknown): Error =>
  thrown instanceof Error ? thrown : new Error(String(thrown));

export const isUnreachable = (error: Error): boolean =>
  error instanceof ApiError && error.code === 'UNREACHABLE';
