#!/usr/bin/env node
// Only built-in modules are imported up here: the dependencies crash on import under an old Node.js.
import module from 'node:module';

const require = module.createRequire(import.meta.url);
const { existsSync } = require('node:fs');
const { fileURLToPath } = require('node:url');

/** Where memory is plenty, V8 lets garbage grow to four times the live data, on top of a young space of 200 MB. */
const SERVER_HEAP = ['--max-semi-space-size=32', '--heap-growing-percent=70'];
const HEAP_FLAGS = new Map([
  ['serve', SERVER_HEAP],
  // Answers in flight fill the young space, and a smaller one costs the API no speed.
  ['api', ['--max-semi-space-size=16', '--heap-growing-percent=70']],
  ['projector', SERVER_HEAP],
  ['agent', ['--max-semi-space-size=16', '--heap-growing-percent=20']],
]);

const inPackage = (path) => fileURLToPath(new URL(`../${path}`, import.meta.url));
const oldestNode = require('../package.json').engines.node.replace('>=', '');

function refuse(message) {
  console.error(`error: ${message}`);
  process.exitCode = 2;
}

function rerunOn(node) {
  const child = require('node:child_process').spawn(node, process.argv.slice(1), { stdio: 'inherit' });
  const signals = ['SIGINT', 'SIGTERM', 'SIGHUP'];
  for (const signal of signals) process.on(signal, () => child.kill(signal));
  child.on('error', (error) => refuse(`cannot start ${node}: ${error.message}`));
  child.on('exit', (code, signal) => {
    process.exitCode = code === null ? 128 + require('node:os').constants.signals[signal] : code;
  });
}

function wantsHeapFlags() {
  const given = [...process.execArgv, process.env.NODE_OPTIONS].join(' ');
  // A parent's message channel would not survive the restart, which Windows lacks.
  const possible = process.platform !== 'win32' && process.execve && !process.send;
  return possible && HEAP_FLAGS.has(process.argv[2]) && !given.includes('--max-semi-space-size');
}

if (process.versions.node.localeCompare(oldestNode, 'en', { numeric: true }) < 0) {
  // A checkout has a recent Node.js among its devDependencies.
  const bundled = inPackage(`node_modules/node/bin/node${process.platform === 'win32' ? '.exe' : ''}`);
  if (existsSync(bundled) && require('node:fs').realpathSync(bundled) !== process.execPath) rerunOn(bundled);
  else refuse(`Candor needs Node.js ${oldestNode} or later, and this is ${process.versions.node}.`);
} else if (!existsSync(inPackage('dist/apps/cli/src/main.js'))) {
  refuse('Candor is not built yet. Run "npm install && npm run build" in its folder.');
} else if (wantsHeapFlags()) {
  // These flags work only from the start. The process keeps its id, and whatever Node.js was given comes later and wins.
  process.execve(process.execPath, [
    process.execPath,
    ...HEAP_FLAGS.get(process.argv[2]),
    ...process.execArgv,
    ...process.argv.slice(1),
  ]);
} else {
  module.enableCompileCache();
  const { main } = await import('../dist/apps/cli/src/main.js');
  await main(process.argv.slice(2));
}
