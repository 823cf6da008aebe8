import { Ajv, type ErrorObject, type Options, type ValidateFunction } from 'ajv';
import formats from 'ajv-formats';
import { Ajv2020 } from 'ajv/dist/2020.js';
import { RE2JS } from 're2js';
import { isValues, mergeValues, stringsIn, type Values } from '#domain/drivers/values';
import type { CandorError } from '#domain/errors';
import { badParameter, checkParameters, MAX_PARAMETERS_BYTES } from './check-parameters.js';

/** A pattern meets users' text, so it must match in linear time. */
const linearRegExp = Object.assign(
  (pattern: string): { test: (text: string) => boolean; toString: () => string } => {
    const compiled = RE2JS.compile(RE2JS.translateRegExp(pattern));
    return { test: (text) => compiled.matcher(text).find(), toString: () => pattern };
  },
  { code: 're2js' },
);
const OPTIONS: Options = {
  useDefaults: true,
  ownProperties: true,
  strictTypes: false,
  strictTuples: false,
  logger: false,
  code: { regExp: linearRegExp },
};

/** A driver's JSON Schema. The constructor throws if it is not valid. */
export class ParameterSchema {
  readonly json: Values;
  private readonly validate: ValidateFunction;

  constructor(json: unknown) {
    if (!isValues(json) || json.type !== 'object')
      throw new Error('must be a JSON Schema with "type": "object"');
    if (json.$async !== undefined) throw new Error('must not have $async');
    if (Object.hasOwn(propertiesOf(json), 'candor'))
      throw new Error('the name "candor" is taken by what Candor gives the chart');
    const ajv = String(json.$schema).includes('draft-07') ? new Ajv(OPTIONS) : new Ajv2020(OPTIONS);
    formats.default(ajv);
    this.json = json;
    this.validate = ajv.compile({ ...closed(json), additionalProperties: false });
  }

  /** An environment serves many drivers, so only those of its parameters count that this schema names. */
  resolve(environment: Values, own: Values): Values {
    const merged = typed(
      this.json,
      mergeValues(named({ ...this.json, additionalProperties: false }, environment), own),
    );
    // Text that was read as JSON has not been checked yet.
    const values = structuredClone(checkParameters(merged, MAX_VALUES_BYTES));
    if (this.validate(values)) return values;
    throw describeError(this.validate.errors?.[0]);
  }

  /** Whether the driver's author wrote this very text, as a default or a choice. */
  holds(text: string): boolean {
    return stringsIn(this.json).some(([, own]) => own === text);
  }
}

const propertiesOf = ({ properties }: Values): Values => (isValues(properties) ? properties : {});

/** An environment's parameters, and a deployment's. */
const MAX_VALUES_BYTES = 2 * MAX_PARAMETERS_BYTES;

function named(schema: Values, values: Values): Values {
  const isOpen = schema.additionalProperties ?? schema.patternProperties ?? !('properties' in schema);
  const entries = Object.entries(values).flatMap(([name, value]): [string, unknown][] => {
    if (!Object.hasOwn(propertiesOf(schema), name)) return isOpen ? [[name, value]] : [];
    const inner = propertiesOf(schema)[name];
    return [[name, isValues(inner) && isValues(value) ? named(inner, value) : value]];
  });
  return Object.fromEntries(entries);
}

const SCHEMA_MAPS = ['properties', '$defs', 'definitions'];

/** Parameters become the chart's values, so one that the schema does not name could set anything. */
function closed(schema: Values): Values {
  const close = (child: unknown): unknown => (isValues(child) ? closed(child) : child);
  const children = Object.entries(schema).map(([key, child]): [string, unknown] =>
    SCHEMA_MAPS.includes(key) && isValues(child)
      ? [key, Object.fromEntries(Object.entries(child).map(([name, each]) => [name, close(each)]))]
      : [key, key === 'items' ? close(child) : child],
  );
  return { ...('properties' in schema && { additionalProperties: false }), ...Object.fromEntries(children) };
}

/** A command line and a form give only text. Where the schema wants no text, it is read as JSON. */
function typed(schema: unknown, value: unknown): unknown {
  if (!isValues(schema)) return value;
  if (isValues(value))
    return Object.fromEntries(
      Object.entries(value).map(([name, each]) => [name, typed(propertiesOf(schema)[name], each)]),
    );
  if (typeof value !== 'string' || [schema.type ?? 'string'].flat().includes('string')) return value;
  try {
    return JSON.parse(value);
  } catch {
    return value;
  }
}

function describeError(error: ErrorObject | undefined): CandorError {
  const { missingProperty, additionalProperty, allowedValues } = (error?.params ?? {}) as {
    missingProperty?: string;
    additionalProperty?: string;
    allowedValues?: unknown[];
  };
  const path = [
    ...(error?.instancePath.split('/').slice(1) ?? []),
    ...[missingProperty ?? additionalProperty ?? []].flat(),
  ];
  if (missingProperty !== undefined) return badParameter(path.join('.'), 'is required');
  if (additionalProperty !== undefined)
    return badParameter(path.join('.'), 'is not a parameter of this driver');
  const choices = allowedValues?.map((value) => JSON.stringify(value)).join(', ');
  return badParameter(
    path.join('.'),
    choices ? `must be one of ${choices}` : (error?.message ?? 'is not valid'),
  );
}
