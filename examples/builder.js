// A build worker on the SDK. Run it with a worker token:
//   CANDOR_URL=http://127.0.0.1:4780 CANDOR_TOKEN=… node examples/builder.js ./sources ./artifacts
// It "builds" the folder that an intent's source names into an archive, named by its digest.
import { execFile } from 'node:child_process';
import { createHash, randomUUID } from 'node:crypto';
import { mkdir, readdir, readFile, rename, rm } from 'node:fs/promises';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { CandorClient, runWorker, WorkFailure } from 'candor/sdk';

const [sources = 'sources', artifacts = 'artifacts'] = process.argv.slice(2);

const client = new CandorClient({
  url: process.env.CANDOR_URL ?? 'http://127.0.0.1:4780',
  token: process.env.CANDOR_TOKEN,
});

async function build(lease, { signal }) {
  // The source is a user's text, so it is looked up and never trusted as a path.
  if (!(await readdir(sources)).includes(lease.source)) {
    throw new WorkFailure(`there is no source named ${lease.source}`, { owner: 'USER' });
  }
  await mkdir(artifacts, { recursive: true });
  const draft = join(artifacts, `${randomUUID()}.partial`);
  try {
    // The signal ends tar if the lease is lost, as when a newer revision supersedes this one.
    await promisify(execFile)('tar', ['-cf', draft, '-C', join(sources, lease.source), '.'], { signal });
    const digest = createHash('sha256')
      .update(await readFile(draft))
      .digest('hex');
    // An artifact is named only once it is in place.
    await rename(draft, join(artifacts, `${digest}.tar`));
    return { artifact: `registry.example/builds@sha256:${digest}` };
  } finally {
    await rm(draft, { force: true });
  }
}

const stop = new AbortController();
for (const name of ['SIGINT', 'SIGTERM']) process.once(name, () => stop.abort());

await runWorker(
  client,
  {
    kind: 'BUILD',
    worker: `example-builder@${hostname()}`,
    signal: stop.signal,
    onResult: ({ outcome }, lease) =>
      console.log(`${lease.deploymentId} revision ${lease.revision}: ${outcome}`),
    onError: (error) => console.error(`${error.message}; trying again`),
  },
  build,
);
