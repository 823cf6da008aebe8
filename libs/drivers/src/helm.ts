import { execFile } from 'node:child_process';
import { mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { devNull, tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { Semaphore } from 'async-mutex';
import type { Values } from '#domain/drivers/values';
import { CandorError } from '#domain/errors';
import { printable, truncate } from '#domain/text/printable';
import { redact } from '#domain/text/redact';
import { formatDuration, SECOND_MS } from '#domain/time';
import { MAX_MANIFESTS_BYTES } from '#kubernetes/input/check-manifests';
import { CHART_FOLDER, type DriverFiles } from './driver.js';

const TIMEOUT_MS = 30 * SECOND_MS;
const MAX_ERROR_CHARACTERS = 1000;
const turns = new Semaphore(2);

export interface HelmInput {
  files: DriverFiles;
  release: string;
  namespace: string;
  values: Values;
  skipChartSchema?: boolean;
}

export const RENDER_FAILED = 'RENDER_FAILED';

export const badChart = (problem: string, reason = RENDER_FAILED): CandorError =>
  new CandorError('BAD_USER_INPUT', `chart: ${problem}`, { field: 'chart', reason });

/** Runs `helm template`. Values go in a file, and Helm gets no cluster and none of this process's settings. */
export function helmTemplate({
  files,
  release,
  namespace,
  values,
  skipChartSchema,
}: HelmInput): Promise<string> {
  return turns.runExclusive(async () => {
    const folder = await mkdtemp(join(tmpdir(), 'candor-chart-'));
    try {
      for (const [path, base64] of Object.entries(files)) {
        await mkdir(dirname(join(folder, path)), { recursive: true });
        await writeFile(join(folder, path), base64, 'base64');
      }
      await writeFile(join(folder, 'values.json'), JSON.stringify(values));
      const args = [
        'template',
        release,
        `./${CHART_FOLDER}`,
        '--namespace',
        namespace,
        '--values',
        'values.json',
        '--skip-tests',
      ];
      const { stdout } = await promisify(execFile)(
        'helm',
        skipChartSchema ? [...args, '--skip-schema-validation'] : args,
        {
          cwd: folder,
          env: { PATH: process.env.PATH, HOME: folder, KUBECONFIG: devNull },
          timeout: TIMEOUT_MS,
          killSignal: 'SIGKILL',
          maxBuffer: MAX_MANIFESTS_BYTES,
        },
      ).catch(explain);
      return stdout;
    } finally {
      await rm(folder, { recursive: true, force: true });
    }
  });
}

function explain({
  code,
  killed,
  stderr = '',
}: {
  code?: string | number;
  killed?: boolean;
  stderr?: string;
}): never {
  if (code === 'ENOENT')
    throw new CandorError(
      'CONFLICT',
      'Drivers are rendered by Helm, and there is no helm on the PATH of the process that renders',
      {
        reason: 'NO_HELM',
      },
    );
  if (code === 'ERR_CHILD_PROCESS_STDIO_MAXBUFFER')
    throw badChart(`renders more than ${MAX_MANIFESTS_BYTES / 2 ** 20} MiB`);
  if (killed) throw badChart(`did not render within ${formatDuration(TIMEOUT_MS)}`);
  const words = stderr
    .replace(/^Error: /m, '')
    .replace(/^Use --debug.*/m, '')
    .replace(/\s+/g, ' ')
    .trim();
  throw badChart(`does not render: ${truncate(redact(printable(words)), MAX_ERROR_CHARACTERS)}`);
}
