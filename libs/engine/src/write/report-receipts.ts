import type { ReportsStored } from '#domain/cluster/facts';
import type { RecordedEvent } from '#domain/events/envelope';
import { receiptStream } from '#domain/events/streams';
import type { EventLog } from '#events/event-log';
import { type Clock, PROCESS_CLOCK } from '../clock.js';
import { decideOnLast, type Origin } from './append-facts.js';
import { Turns } from './turns.js';

const asReceipt = (event: RecordedEvent | null): RecordedEvent<ReportsStored> | null =>
  event?.type === 'ReportsStored' ? (event as RecordedEvent<ReportsStored>) : null;

/** The log's own record of which reports it holds. A report that changes nothing leaves no other trace. */
export class ReportReceipts {
  private readonly turns = new Turns();

  constructor(
    private readonly log: EventLog,
    private readonly clock: Clock = PROCESS_CLOCK,
  ) {}

  async last(cluster: string): Promise<RecordedEvent<ReportsStored> | null> {
    return asReceipt(await this.log.readLast(receiptStream(cluster)));
  }

  async decide(
    cluster: string,
    origin: Origin,
    decide: (last: ReportsStored['data'] | null) => ReportsStored[],
  ): Promise<void> {
    await this.turns.take(cluster, () =>
      decideOnLast(this.log, receiptStream(cluster), origin, this.clock, (last) =>
        decide(asReceipt(last)?.data ?? null),
      ),
    );
  }
}
