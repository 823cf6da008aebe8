import { readdir } from 'node:fs/promises';
import { extname, join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { EntitySchema, type MigrationInterface } from 'typeorm';

type Class<Instance> = new () => Instance;

export interface Mappings {
  migrations: Class<MigrationInterface>[];
  entities: (Class<object> | EntitySchema)[];
}

const ROOT = fileURLToPath(new URL('../../..', import.meta.url));
/** `.ts` when run from source, `.js` when built. */
const EXTENSION = extname(import.meta.url);

const isClass = (value: unknown): boolean => typeof value === 'function' && /^class\b/.test(String(value));

async function exportsOf(files: string[]): Promise<unknown[]> {
  const exported: unknown[] = [];
  for (const file of files) {
    const module = (await import(pathToFileURL(join(ROOT, file)).href)) as Record<string, unknown>;
    exported.push(...Object.values(module));
  }
  return exported;
}

/** Finds the migrations, and every library's `*.entity.*`, so that a feature adds its tables without editing a list. */
export async function discoverMappings(): Promise<Mappings> {
  const files = (await readdir(ROOT, { recursive: true }))
    .filter((file) => file.endsWith(EXTENSION) && !/\.(d|spec)\.ts$/.test(file))
    .sort();
  const migrations = await exportsOf(
    files.filter((file) => file.startsWith(join('database', 'src', 'migrations'))),
  );
  const entities = await exportsOf(files.filter((file) => file.endsWith(`.entity${EXTENSION}`)));
  return {
    migrations: migrations.filter(isClass),
    entities: entities.filter((value) => isClass(value) || value instanceof EntitySchema),
  } as Mappings;
}
