# Every API replica gives the same figures, hence the max.
groups:
  - name: candor
    rules:
      - alert: CandorDown
        expr: absent(candor_projector_lag_seconds)
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: No Candor API answers a scrape, or none can reach the database.
          runbook: docs/operations.md#candordown
      - alert: CandorProjectorStalled
        expr: max(candor_projector_stalled) == 1
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: The read models are stale, so every status reads UNKNOWN.
          runbook: docs/operations.md#candorprojectorstalled
      - alert: CandorProjectorLagging
        expr: max(candor_projector_lag_seconds) > 5
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: Statuses trail the log by more than 5 seconds.
          runbook: docs/operations.md#candorprojectorlagging
      - alert: CandorClusterSilent
        expr: max by (cluster) (candor_cluster_stale) == 1 unless on () max(candor_projector_stalled) == 1
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: 'The deployments of cluster {{ $labels.cluster }} read UNKNOWN.'
          runbook: docs/operations.md#candorclustersilent
      - alert: CandorViewDiverged
        expr: max by (cluster) (increase(candor_snapshot_requests_total{cause="VIEW_DIVERGED"}[1h])) > 0
        labels: { severity: warning }
        annotations:
          summary: 'What Candor stored of cluster {{ $labels.cluster }} differed from what its agent saw.'
          runbook: docs/operations.md#candorviewdiverged
      - alert: CandorUnfoldableEvent
        expr: sum(increase(candor_unfoldable_events_total[1h])) > 0
        labels: { severity: warning }
        annotations:
          summary: An event could not be folded, so its deployment reads UNKNOWN.
          runbook: docs/operations.md#candorunfoldableevent
      - alert: CandorEvidenceRefused
        expr: max(delta(candor_refused_evidence[30m])) > 10
        labels: { severity: warning }
        annotations:
          summary: Workers keep reporting under leases that they have lost.
          runbook: docs/operations.md#candorevidencerefused
      - alert: CandorWorkIsWaiting
        expr: max(sum without (phase, health) (candor_deployments{phase="WAITING_FOR_WORKER"})) > 0
        for: 30m
        labels: { severity: warning }
        annotations:
          summary: The work queue has not been empty for 30 minutes.
          runbook: docs/operations.md#candorworkiswaiting
      - alert: CandorWebhooksFailing
        expr: max(delta(candor_webhook_deliveries{state="FAILED"}[1h])) > 0 or max(min_over_time(candor_webhook_deliveries{state="PENDING"}[30m])) > 0
        labels: { severity: warning }
        annotations:
          summary: A webhook receiver is not taking its deliveries.
          runbook: docs/operations.md#candorwebhooksfailing
