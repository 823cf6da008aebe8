import { createRequire } from 'node:module';
import { dirname } from 'node:path';

const require = createRequire(import.meta.url);

export const VERSION = (require('candor/package.json') as { version: string }).version;

/** Found by the package's own name, because sources and built files lie at different depths below it. */
export const PACKAGE_ROOT = dirname(require.resolve('candor/package.json'));
