import type { Command } from 'commander';
import { isValues, type Values } from '#domain/drivers/values';
import { usageError } from '#domain/errors';
import { checkParameters } from '#drivers/check-parameters';
import { decodeText } from '#kubernetes/input/decode-text';
import { placeOf } from '#kubernetes/input/limits';
import { parseYamlDocuments } from '#kubernetes/input/yaml-documents';
import { readInput } from '../input/read-input.js';
import { parameterArgument } from '../release/task.js';
import { onceArgument, repeatedArgument } from '../shell/arguments.js';

export interface ParameterOptions {
  param?: Record<string, string>;
  params?: string;
  unset?: string[];
}

export function withParameterOptions(
  command: Command,
  param = 'a parameter, such as storage.size=5Gi; may be repeated',
): Command {
  return command
    .option('--param <name=value>', param, parameterArgument)
    .option(
      '--params <file>',
      'parameters in YAML or JSON, or - for standard input. --param wins',
      onceArgument,
    )
    .option('--unset <name>', 'remove a parameter; may be repeated', repeatedArgument);
}

/** A JSON merge patch, or undefined if no option gave one. */
export async function readParameters({
  param = {},
  params,
  unset = [],
}: ParameterOptions): Promise<Values | undefined> {
  const given = [...Object.entries(param), ...unset.map((name) => [name, null] as const)];
  if (params === undefined && given.length === 0) return undefined;
  const patch = params === undefined ? {} : (await readInput(params, parseParameters)).content;
  return given.reduce((values, [path, value]) => withValue(values, path.split('.'), value), patch);
}

function withValue(values: Values, [name = '', ...rest]: string[], value: unknown): Values {
  const inner = values[name];
  return {
    ...values,
    [name]: rest.length === 0 ? value : withValue(isValues(inner) ? inner : {}, rest, value),
  };
}

function parseParameters(bytes: Uint8Array): Values {
  const text = decodeText(bytes);
  const damage = text.indexOf('\uFFFD');
  if (damage >= 0) throw usageError(`${placeOf(text, damage)}: this is not UTF-8. Save the file as UTF-8.`);
  const [only, ...more] = parseYamlDocuments(text).filter(({ value }) => value !== null);
  if (!isValues(only?.value) || more.length > 0)
    throw usageError('it must hold one object of names and values.');
  return checkParameters(only.value);
}
