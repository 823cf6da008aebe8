import { readFileSync } from 'node:fs';
import { registerHooks } from 'node:module';
import { transformSync } from '@swc/core';

const ROOT = new URL('../../../', import.meta.url);
const SWC = {
  jsc: {
    target: 'es2024',
    parser: { syntax: 'typescript', decorators: true },
    transform: { legacyDecorator: true },
  },
};

/** Each copy of the sources is told apart by a query on its URLs, which names its mutation here. */
const mutations = new Map();
const compiled = new Map();

const isSource = (url) => url !== undefined && new URL(url).pathname.endsWith('.ts');

registerHooks({
  resolve(specifier, context, next) {
    if (!isSource(context.parentURL) || !/^[#.]/.test(specifier)) return next(specifier, context);
    const found = next(specifier.replace(/\.js$/, '.ts'), { ...context, conditions: ['source'] });
    return { ...found, url: found.url + new URL(context.parentURL).search };
  },
  load(url, context, next) {
    if (!isSource(url)) return next(url, context);
    const [file, copy] = url.split('?');
    const mutation = mutations.get(copy);
    const original = readFileSync(new URL(file), 'utf8');
    const text =
      mutation && file === new URL(mutation.file, ROOT).href ? mutate(original, mutation) : original;
    if (!compiled.has(text)) compiled.set(text, transformSync(text, SWC).code);
    return { format: 'module', source: compiled.get(text), shortCircuit: true };
  },
});

function mutate(text, { name, file, from, to }) {
  const parts = text.split(from);
  if (parts.length === 2) return parts.join(to);
  throw new Error(`The mutation "${name}" no longer applies: ${file} must hold this exactly once: ${from}`);
}

/** A fresh copy of the simulation and all that it imports. The mutation is made in memory, never on disk. */
export function importSimulation(mutation) {
  const copy = String(mutations.size);
  mutations.set(copy, mutation);
  return import(new URL(`test/simulation/simulate.ts?${copy}`, ROOT).href);
}
