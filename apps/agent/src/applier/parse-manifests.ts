import { parseAllDocuments, type ScalarTag } from 'yaml';
import { ApplyRefusal } from './errors.js';
import { isRecord, type KubeObject } from './objects.js';

/** kubectl reads YAML 1.1, where `0644` is octal and `yes` is true. The same file must mean the same here. */
const KUBECTL_SCALARS: ScalarTag[] = [
  {
    tag: 'tag:yaml.org,2002:int',
    default: true,
    test: /^0[0-7]+$/,
    resolve: (text) => parseInt(text, 8),
  },
  {
    tag: 'tag:yaml.org,2002:bool',
    default: true,
    test: /^(?:[Yy]es|YES|[Oo]n|ON|[Nn]o|NO|[Oo]ff|OFF)$/,
    resolve: (text) => /^(?:yes|on)$/i.test(text),
  },
];

export function parseManifests(text: string): KubeObject[] {
  const documents = parseAllDocuments(text, {
    merge: true,
    uniqueKeys: false,
    customTags: (core) => [...KUBECTL_SCALARS, ...core],
  });
  return documents.flatMap((document) => {
    const [error] = document.errors;
    if (error) {
      const line = error.linePos?.[0].line ?? 1;
      throw new ApplyRefusal('USER', `The manifests are not valid YAML at line ${line} (${error.code}).`);
    }
    return objectsIn(document.toJS());
  });
}

function objectsIn(value: unknown): KubeObject[] {
  if (value === null || value === undefined) return [];
  if (Array.isArray(value)) return value.flatMap(objectsIn);
  if (isRecord(value) && String(value.kind).endsWith('List') && 'items' in value) {
    return objectsIn(value.items);
  }
  if (isObject(value)) return [value];
  throw new ApplyRefusal('USER', 'Every object in the manifests needs apiVersion, kind and metadata.name.');
}

/** Both go into a request's path, where a slash or a dot segment could lead out of the namespace. */
const API_VERSION = /^([a-z0-9][a-z0-9.-]*\/)?[a-z0-9]+$/;
const PATH_SEGMENT = /^(?!\.{1,2}$)[^/%]+$/;

function isObject(value: unknown): value is KubeObject {
  if (!isRecord(value) || !isRecord(value.metadata)) return false;
  const { apiVersion, kind, metadata } = value;
  return (
    typeof kind === 'string' &&
    typeof apiVersion === 'string' &&
    API_VERSION.test(apiVersion) &&
    typeof metadata.name === 'string' &&
    PATH_SEGMENT.test(metadata.name)
  );
}
