import { Query, QueryHandler, type IQueryHandler } from '@nestjs/cqrs';
import { findDiagnostics, listDiagnostics, type DiagnosticsRow } from '#database/operational/diagnostics';
import type { Instant } from '#domain/time';
import { Host } from '#host/host';

export class FindDiagnostics extends Query<DiagnosticsRow | null> {
  constructor(readonly id: string) {
    super();
  }
}

export class ListDiagnostics extends Query<DiagnosticsRow[]> {
  constructor(
    readonly deploymentId: string,
    readonly revision: number | null,
  ) {
    super();
  }
}

@QueryHandler(FindDiagnostics)
export class FindDiagnosticsHandler implements IQueryHandler<FindDiagnostics> {
  constructor(private readonly host: Host) {}

  async execute({ id }: FindDiagnostics): Promise<DiagnosticsRow | null> {
    const now = this.host.clock.now();
    const row = await findDiagnostics(this.host.database, id, now);
    return row && asOf(row, now);
  }
}

@QueryHandler(ListDiagnostics)
export class ListDiagnosticsHandler implements IQueryHandler<ListDiagnostics> {
  constructor(private readonly host: Host) {}

  async execute({ deploymentId, revision }: ListDiagnostics): Promise<DiagnosticsRow[]> {
    const now = this.host.clock.now();
    return (await listDiagnostics(this.host.database, deploymentId, revision, now)).map((row) =>
      asOf(row, now),
    );
  }
}

/** A request expires on time even while no projector runs to write that down. */
function asOf(row: DiagnosticsRow, now: Instant): DiagnosticsRow {
  const expired = row.state === 'EXPIRED' || (row.finishedAt === null && row.answerBy <= now);
  if (!expired) return row;
  const error = `No answer came from the agent of ${row.cluster}. Is it running, with diagnostics on?`;
  return { ...row, state: 'EXPIRED', finishedAt: row.answerBy, error };
}
