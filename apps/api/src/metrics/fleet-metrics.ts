import { Injectable, type OnModuleInit } from '@nestjs/common';
import { QueryBus } from '@nestjs/cqrs';
import { Counter, Gauge, Registry } from 'prom-client';
import { Database } from '#database/database';
import { HEALTHS, PHASES } from '#domain/catalogue/vocabulary';
import { SNAPSHOT_CAUSES } from '#domain/cluster/facts';
import { freshnessOf, isProjectorStalled } from '#domain/freshness/freshness';
import { SECOND_MS } from '#domain/time';
import { Engine } from '#engine/engine';
import { DeliveryRepository } from '#notifications/delivery.repository';
import { countEvents } from '#read-models/audit/find-events';
import { tally } from '#read-models/statuses/tallies';
import { MeasureStages } from '../history/list-revisions.query.js';
import { projectorLagMs } from '../platform/projector-lag.js';

type Sample = [labels: Record<string, string>, value: number];

/**
 * Read from the database at each scrape, so that every API replica gives the same figures, and they outlive a
 * dead projector. No label takes a value for each deployment.
 */
@Injectable()
export class FleetMetrics implements OnModuleInit {
  constructor(
    private readonly database: Database,
    private readonly engine: Engine,
    private readonly metrics: Registry,
    private readonly deliveries: DeliveryRepository,
    private readonly queries: QueryBus,
  ) {}

  onModuleInit(): void {
    this.gauge('candor_deployments', 'Deployments as a read shows them now', ['phase', 'health'], () =>
      this.deployments(),
    );
    this.measureClusters();
    this.measureProjector();
    this.measureWork();
  }

  private measureClusters(): void {
    this.gauge(
      'candor_evidence_age_seconds',
      "The age of a cluster's last confirmed view",
      ['cluster'],
      async () => {
        const { now, clusters } = await this.engine.readAges();
        return [...clusters.values()]
          .filter(({ agent }) => agent)
          .map(({ name, confirmedAt, registeredAt }) => [
            { cluster: name },
            (now - (confirmedAt ?? registeredAt)) / SECOND_MS,
          ]);
      },
    );
    this.gauge(
      'candor_cluster_stale',
      "1 while a cluster's deployments read UNKNOWN",
      ['cluster'],
      async () => {
        const ages = await this.engine.readAges();
        return [...ages.clusters.values()]
          .filter(({ agent }) => agent)
          .map(({ name }) => [{ cluster: name }, freshnessOf(ages, name).clusterStaleness ? 1 : 0]);
      },
    );
    const requests: Counter = new Counter({
      name: 'candor_snapshot_requests_total',
      help: "Times that the log differed from an agent's view, or may have lacked its reports",
      labelNames: ['cluster', 'cause'],
      registers: [this.metrics],
      collect: async () => {
        const { clusters } = await this.engine.readAges();
        requests.reset();
        for (const { name, agent, snapshotRequests } of clusters.values()) {
          if (agent)
            for (const cause of SNAPSHOT_CAUSES)
              requests.inc({ cluster: name, cause }, snapshotRequests[cause]);
        }
      },
    });
  }

  private measureProjector(): void {
    this.gauge(
      'candor_projector_lag_seconds',
      'The age of the oldest event that is not projected',
      [],
      async () => [[{}, (await projectorLagMs(this.engine.log, await this.engine.readAges(''))) / SECOND_MS]],
    );
    this.gauge(
      'candor_projector_heartbeat_age_seconds',
      'The time since the read models were last known current',
      [],
      async () => {
        const { now, projectedThrough } = await this.engine.readAges('');
        return [[{}, (now - projectedThrough) / SECOND_MS]];
      },
    );
    this.gauge(
      'candor_projector_stalled',
      '1 while every status reads UNKNOWN for want of a projector',
      [],
      async () => [[{}, isProjectorStalled(await this.engine.readAges('')) ? 1 : 0]],
    );
  }

  private measureWork(): void {
    this.gauge(
      'candor_refused_evidence',
      'Reports in the log that were refused to their worker',
      [],
      async () => [[{}, await countEvents(this.database, { refused: true }, [])]],
    );
    this.gauge(
      'candor_stage_duration_seconds',
      'Time in each stage, over the latest 1,000 revisions',
      ['stage', 'quantile'],
      async () =>
        (await this.queries.execute(new MeasureStages([]))).flatMap(
          ({ stage, medianMs, p95Ms }): Sample[] => [
            [{ stage, quantile: '0.5' }, medianMs / SECOND_MS],
            [{ stage, quantile: '0.95' }, p95Ms / SECOND_MS],
          ],
        ),
    );
    this.gauge('candor_webhook_deliveries', 'Deliveries in the delivery log', ['state'], async () => {
      const counts = await this.deliveries.countByState();
      return ['PENDING', 'DELIVERED', 'FAILED'].map((state) => [
        { state },
        counts.find((row) => row.state === state)?.count ?? 0,
      ]);
    });
  }

  private async deployments(): Promise<Sample[]> {
    const tallies = await tally(
      this.database,
      { filter: {}, scopes: [], ages: await this.engine.readAges() },
      'cluster',
    );
    return PHASES.flatMap((phase) =>
      HEALTHS.map((health): Sample => {
        const matching = tallies.filter((counted) => counted.phase === phase && counted.health === health);
        return [{ phase, health }, matching.reduce((total, { deployments }) => total + deployments, 0)];
      }),
    );
  }

  private gauge(name: string, help: string, labelNames: string[], read: () => Promise<Sample[]>): void {
    const gauge: Gauge = new Gauge({
      name,
      help,
      labelNames,
      registers: [this.metrics],
      collect: async () => {
        const samples = await read();
        gauge.reset();
        for (const [labels, value] of samples) gauge.set(labels, value);
      },
    });
  }
}
