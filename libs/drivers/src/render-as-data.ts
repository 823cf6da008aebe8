import { isMap, isSeq, parseAllDocuments } from 'yaml';
import { stringsIn, type Values } from '#domain/drivers/values';
import { CandorError } from '#domain/errors';
import { badParameter } from './check-parameters.js';
import { helmTemplate, RENDER_FAILED, type HelmInput } from './helm.js';

/** Text that means nothing to YAML, a template or a shell. */
const PLAIN = /^([\w./@+=-]+(:[\w./@+=-]+)*)?$/;
const MAX_SUSPECTS = 10;
const YAML_OPTIONS = { uniqueKeys: false, logLevel: 'error' } as const;

interface Suspect {
  path: string;
  text: string;
  /** Plain text that takes its place. */
  standIn: string;
}

/**
 * A template that forgets to quote a value lets that value write YAML of its own. So the chart is also rendered with
 * plain text in place of each value that is not, and the two results must have one structure.
 */
export async function renderAsData(input: HelmInput, isTrusted: (text: string) => boolean): Promise<string> {
  const suspects = stringsIn(input.values)
    .filter(([, text]) => !PLAIN.test(text) && !isTrusted(text))
    .map(([path, text], index) => ({ path, text, standIn: `standin${index}x` }));
  if (suspects.length === 0) return helmTemplate(input);
  const attempt = (replaced: Suspect[]): Promise<string | CandorError> =>
    helmTemplate({
      ...input,
      values: withStandIns(input.values, replaced),
      skipChartSchema: replaced.length > 0,
    }).catch((error: unknown) => {
      if (error instanceof CandorError && error.details.reason === RENDER_FAILED) return error;
      throw error;
    });
  const [real, plain] = await Promise.all([attempt([]), attempt(suspects)]);
  if (typeof real !== 'string' && typeof plain !== 'string') throw real;
  if (typeof real === 'string' && typeof plain === 'string' && structureOf(real) === structureOf(plain)) {
    refuseEvaluation(real, plain, suspects);
    return real;
  }
  let culprit = suspects.length === 1 ? suspects[0] : undefined;
  for (const suspect of suspects.slice(0, MAX_SUSPECTS)) {
    if (culprit) break;
    if (structureOf(await attempt(suspects.filter((other) => other !== suspect))) !== structureOf(plain))
      culprit = suspect;
  }
  const detail = typeof real === 'string' ? '' : ` (${real.message})`;
  throw notData(
    culprit?.path ?? '',
    `would change the structure of the manifests${detail}. The chart must quote it`,
  );
}

function notData(path: string, problem: string): CandorError {
  return badParameter(
    path,
    `has characters that the driver does not keep as data: it ${problem}`,
    'NOT_DATA',
  );
}

function withStandIns(values: Values, suspects: Suspect[]): Values {
  const standIns = new Map(suspects.map(({ text, standIn }) => [text, standIn]));
  return JSON.parse(JSON.stringify(values), (_, value: unknown) =>
    typeof value === 'string' ? (standIns.get(value) ?? value) : value,
  ) as Values;
}

/** All keys, repeated ones included, and no values. */
function structureOf(rendered: string | CandorError): string {
  const of = (node: unknown): unknown => {
    if (isMap(node)) return { map: node.items.map(({ key, value }) => [String(key), of(value)]) };
    return isSeq(node) ? node.items.map(of) : 0;
  };
  if (typeof rendered !== 'string') return 'none';
  return JSON.stringify(parseAllDocuments(rendered, YAML_OPTIONS).map(({ contents }) => of(contents)));
}

/** Refuses text that keeps its place, but that a shell, Kubernetes or `tpl` would run or expand there. */
function refuseEvaluation(real: string, plain: string, suspects: Suspect[]): void {
  const stringsOf = (text: string): [string, string][] =>
    stringsIn(parseAllDocuments(text, YAML_OPTIONS).map((document) => document.toJS() as unknown));
  const [actual, plainStrings] = [new Map(stringsOf(real)), stringsOf(plain)];
  const references = (text: string): number => text.replaceAll('$$', '').split('$(').length;
  const wordsBeside = (place: string): [string, string][] =>
    ['command', 'args'].flatMap((key) =>
      plainStrings.filter(([other]) => other.startsWith(place.replace(/\w+\.\d+$/, `${key}.`))),
    );
  for (const [place, text] of plainStrings.filter(([, each]) => each.includes('standin'))) {
    const isWord = /\.(command|args)\.\d+$/.test(place);
    const isScript = isWord && scriptAmong(wordsBeside(place)) === place;
    const rendered = actual.get(place) ?? '';
    for (const suspect of suspects.filter(({ standIn }) => text.includes(standIn))) {
      if (isScript)
        throw notData(suspect.path, 'would be part of a shell script. The chart must pass it in a variable');
      if ((isWord || /\.env\.\d+\.value$/.test(place)) && references(rendered) > references(text))
        throw notData(suspect.path, 'would be expanded by Kubernetes. The chart must write each $ as $$');
      if (suspect.text.includes('{{') && !rendered.includes('{{'))
        throw notData(suspect.path, 'would be run as a template. The chart must not pass it to tpl');
    }
  }
}

/** The place of the first word after a `-c` that is no option. */
function scriptAmong(words: [place: string, text: string][]): string | undefined {
  const flag = words.findIndex(([, word]) => /^-\w*c$/.test(word));
  return flag < 0 ? undefined : words.slice(flag).find(([, word]) => !word.startsWith('-'))?.[0];
}
