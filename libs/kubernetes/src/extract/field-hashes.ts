import { createHmac } from 'node:crypto';
import { isImageField, KEY_ID_END } from '#domain/evidence/field-hashes';
import type { Control } from '#domain/evidence/resource';
import type { Identity } from './entries.js';
import { cleanName } from './fields.js';
import { digest, type TemplateFields } from './template.js';

/** Stored hashes of images have this length, and are compared with new ones. */
const IMAGE_HASH_CHARS = 4;
const KEYED_HASH_CHARS = 6;

/** Hashes values so that only the key's holder can test a guess at one. */
export class FieldKey {
  readonly #secret: string;
  readonly #id: string;

  constructor(secret: string) {
    this.#secret = secret;
    this.#id = this.#sign('id');
  }

  /** The place counts too, or whoever may deploy could have a guess hashed in a workload of their own. */
  hash({ namespace, kind, name }: Identity, field: string, value: string): string {
    return this.#id + KEY_ID_END + this.#sign([namespace, kind, name, field, value].join('\n'));
  }

  #sign(text: string): string {
    return createHmac('sha256', this.#secret).update(text).digest('base64url').slice(0, KEYED_HASH_CHARS);
  }
}

export function fieldHashesOf(
  fields: TemplateFields,
  owner: Identity,
  control: Control,
  key: FieldKey | undefined,
): Record<string, string> {
  const hashes = fields.flatMap(([name, value]): TemplateFields => {
    const field = cleanName(name);
    if (isImageField(field, control)) return [[field, digest(value).slice(0, IMAGE_HASH_CHARS)]];
    return key ? [[field, key.hash(owner, field, value)]] : [];
  });
  return Object.fromEntries(hashes);
}
