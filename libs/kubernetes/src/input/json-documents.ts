import { placeOf, unreadable } from './limits.js';

export interface ParsedDocument {
  value: unknown;
  /** Where it starts in the text. */
  offset: number;
}

const SNIPPET_LEAD_CHARS = 10;

/** A quoted first key tells JSON from YAML's flow style. */
export const looksLikeJson = (text: string): boolean =>
  /^\s*(\[[\s[]*(\]|$|\{\s*["}])|\{\s*("|\}|$))/.test(text);

/** One JSON value, or several in a row. */
export function parseJsonDocuments(text: string): ParsedDocument[] {
  try {
    return [{ value: JSON.parse(text), offset: text.search(/\S/) }];
  } catch {
    return parseSequence(text);
  }
}

function parseSequence(text: string): ParsedDocument[] {
  const documents: ParsedDocument[] = [];
  const nextToken = /---|\S/g;
  for (let token; (token = nextToken.exec(text));) {
    if (token[0] === '---') continue;
    const offset = token.index;
    if (!'{['.includes(token[0]))
      throw unreadable(`${placeOf(text, offset)}: text follows the end of the JSON.`);
    const end = endOfValue(text, offset);
    documents.push({ value: parseValue(text, offset, end), offset });
    nextToken.lastIndex = end;
  }
  return documents;
}

function endOfValue(text: string, start: number): number {
  let depth = 0;
  let inString = false;
  for (let at = start; at < text.length; at++) {
    const character = text[at];
    if (inString) {
      if (character === '\\') at++;
      else if (character === '"') inString = false;
    } else if (character === '"') inString = true;
    else if (character === '{' || character === '[') depth++;
    else if ((character === '}' || character === ']') && --depth === 0) return at + 1;
  }
  return text.length;
}

function parseValue(text: string, start: number, end: number): unknown {
  const source = text.slice(start, end).trimEnd();
  try {
    return JSON.parse(source);
  } catch (error) {
    const { offset, problem } = locate((error as SyntaxError).message, source);
    const place = placeOf(text, start + offset);
    if (offset >= source.length)
      throw unreadable(`${place}: the JSON is cut off here. Save the output again.`);
    throw unreadable(`${place}: the JSON is not valid (${problem}).`);
  }
}

/** V8 gives either a position, or the text around an unexpected token, or neither at the end of the input. */
function locate(message: string, source: string): { offset: number; problem: string } {
  const [, token, lead, snippet] =
    /^Unexpected token '(.+?)', (\.{3})?"(.*)"(?:\.{3})? is not/s.exec(message) ?? [];
  if (token && snippet) {
    const offset = source.indexOf(snippet) + (lead ? SNIPPET_LEAD_CHARS : snippet.indexOf(token));
    return { offset, problem: `unexpected ${JSON.stringify(token)}` };
  }
  const [, problem = '', position] = /^(.*?)(?: in JSON)? at position (\d+)/.exec(message) ?? [];
  return { offset: position ? Number(position) : source.length, problem: problem.toLowerCase() };
}
