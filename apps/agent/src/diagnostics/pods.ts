import type { V1ContainerStatus, V1Pod } from '@kubernetes/client-node';
import type { ContainerDiagnostics, PodDiagnostics } from '#diagnostics/bundle';
import { messageOf } from '#kubernetes/client/errors';
import { safeLines, safeMessage } from './safe-text.js';
import type { CollectorSettings } from './settings.js';
import type { DiagnosticsSource } from './source.js';

type ReadLog = (container: string, previous: boolean) => Promise<string[]>;

export async function describePod(
  pod: V1Pod,
  source: DiagnosticsSource,
  settings: CollectorSettings,
): Promise<PodDiagnostics> {
  const { status = {} } = pod;
  const name = pod.metadata?.name ?? '';
  const readLog: ReadLog = async (container, previous) =>
    safeLines(await source.log({ pod: name, container, previous }), settings);
  const unscheduled = status.conditions?.find(
    (each) => each.type === 'PodScheduled' && each.status === 'False',
  );
  const message = status.message ?? unscheduled?.message;
  return {
    name,
    phase: pod.metadata?.deletionTimestamp ? 'Terminating' : (status.phase ?? 'Pending'),
    ready: status.conditions?.some((each) => each.type === 'Ready' && each.status === 'True') ?? false,
    node: pod.spec?.nodeName ?? null,
    message: message ? safeMessage(message) : null,
    containers: await Promise.all([
      ...(status.initContainerStatuses ?? []).map((each) => describeContainer(each, true, readLog)),
      ...(status.containerStatuses ?? []).map((each) => describeContainer(each, false, readLog)),
    ]),
  };
}

async function describeContainer(
  status: V1ContainerStatus,
  init: boolean,
  readLog: ReadLog,
): Promise<ContainerDiagnostics> {
  const { waiting, running, terminated } = status.state ?? {};
  const lastExit = status.lastState?.terminated;
  const exit = terminated ?? (status.ready ? undefined : lastExit);
  const reasons = [waiting?.reason, exit?.reason].filter(Boolean);
  const message = exit?.message || waiting?.message;

  const errors = new Set<string>();
  const tryLog = (previous: boolean): Promise<string[]> =>
    readLog(status.name, previous).catch((error: unknown) => {
      errors.add(safeMessage(messageOf(error)));
      return [];
    });
  const hasRun = running ?? terminated ?? lastExit;
  const [log, previousLog] = await Promise.all([hasRun ? tryLog(false) : [], lastExit ? tryLog(true) : []]);

  return {
    name: status.name,
    init,
    ready: status.ready === true,
    restarts: status.restartCount ?? 0,
    state: terminated ? 'terminated' : running ? 'running' : 'waiting',
    reason: reasons.length > 0 ? safeMessage(reasons.join(' after ')) : null,
    exitCode: exit?.exitCode ?? null,
    message: message ? safeMessage(message) : null,
    log,
    previousLog,
    logError: errors.size > 0 ? [...errors].join('; ') : null,
  };
}
