type Json = Record<string, unknown>;

/** One input of the form that a driver's schema gives. */
export interface SchemaField {
  path: string[];
  label: string;
  hint?: string;
  /** As text. The server reads it as JSON where the schema wants no string. */
  choices?: string[];
  defaultValue: unknown;
  required: boolean;
}

const objectOf = (value: unknown): Json =>
  typeof value === 'object' && value !== null ? (value as Json) : {};
const textIn = (value: unknown): string | undefined => (typeof value === 'string' ? value : undefined);

export const textOf = (value: unknown): string =>
  value === undefined ? '' : (textIn(value) ?? JSON.stringify(value));

export const valueAt = (values: unknown, path: string[]): unknown =>
  path.reduce((inner, name) => objectOf(inner)[name], values);

/** An object with properties gives a field for each. Anything else that is no string is typed as JSON. */
export function fieldsOf(schema: unknown, parent?: SchemaField): SchemaField[] {
  const { properties, required } = objectOf(schema);
  return Object.entries(objectOf(properties)).flatMap(([name, child]) => {
    const own = objectOf(child);
    const choices: unknown = own.type === 'boolean' ? [true, false] : own.enum;
    const title = textIn(own.title) ?? name;
    const field = {
      path: [...(parent?.path ?? []), name],
      label: parent ? `${parent.label}: ${title}` : title,
      hint:
        textIn(own.description) ?? (own.type === 'array' || own.type === 'object' ? 'As JSON.' : undefined),
      choices: Array.isArray(choices) ? choices.map(textOf) : undefined,
      defaultValue: valueAt(parent?.defaultValue, [name]) ?? own.default,
      required: (parent?.required ?? true) && Array.isArray(required) && required.includes(name),
    };
    return own.properties ? fieldsOf(own, field) : field;
  });
}

/** Only what was edited, so that the rest stays exactly as it is. An emptied field removes its parameter. */
export function patchOf(fields: SchemaField[], edits: Partial<Record<string, string>>): Json {
  const patch: Json = {};
  for (const { path } of fields) {
    const text = edits[path.join('.')];
    if (text === undefined) continue;
    const holder = path.slice(0, -1).reduce((inner, name) => (inner[name] = objectOf(inner[name])), patch);
    holder[path.at(-1) ?? ''] = text === '' ? null : text;
  }
  return patch;
}
