# Prometheus's alert rules for scMPTCP. List this file under rule_files, and name the scrape job "scmptcp".
# Every node of a cluster answers for its leader, so the rules take the maximum over nodes, and never the sum.
groups:
  - name: scmptcp
    rules:
      - alert: ScmptcpDown
        expr: max by (job) (up{job="scmptcp"}) == 0 or absent(up{job="scmptcp"})
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: No node answers. The switches still forward, but nothing is steered or repaired.

      - alert: ScmptcpTrafficAtRisk
        expr: max by (job, kind) (scmptcp_warnings{kind=~"nothingForwards|pipelineRefused|ordersUnreadable|switchDown"}) > 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: Some hosts may be cut off. scmptcp:status explains the warning {{ $labels.kind }}.

      - alert: ScmptcpWarning
        expr: max by (job, kind) (scmptcp_warnings{kind!~"nothingForwards|pipelineRefused|ordersUnreadable|switchDown"}) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: scmptcp:status explains the warning {{ $labels.kind }}.

      # Rules take two round trips to the switches. Raise this limit and the next for a distant controller.
      - alert: ScmptcpSlowSteering
        expr: histogram_quantile(0.95, max by (job, le) (rate(scmptcp_steer_seconds_bucket[10m]))) > 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: One new flow in twenty waits over 1 s for its rules. Check ONOS's load.

      - alert: ScmptcpSlowRepair
        expr: histogram_quantile(0.95, max by (job, le) (rate(scmptcp_repair_seconds_bucket[10m]))) > 2.5
        labels: {severity: warning}
        annotations:
          summary: One broken route in twenty took over 2.5 s to replace. Check ONOS's load.

      - alert: ScmptcpHandoverMissed
        expr: max by (job) (increase(scmptcp_events_total{counter="handoverMissed"}[10m])) > 0
        labels: {severity: warning}
        annotations:
          summary: A planned link ended with flows on it. Check ONOS's clock and handoverMarginMs.

      - alert: ScmptcpInternalError
        expr: max by (job) (increase(scmptcp_events_total{counter="internalError"}[10m])) > 0
        labels: {severity: warning}
        annotations:
          summary: The application has met a fault of its own. See ONOS's log.

      # Once it has ended, the warning planExpired takes over.
      - alert: ScmptcpPlanEnding
        expr: max by (job) (scmptcp_plan_end_timestamp_seconds) - time() > 0 < 3600
        labels: {severity: warning}
        annotations:
          summary: The contact plan ends within an hour. Load a later one.

      # Bulk transfers fill links by design, so this is a hint for planning, and no fault.
      - alert: ScmptcpLinkFull
        expr: max by (job, src, dst) (avg_over_time(scmptcp_link_bottleneck[10m])) > 0.9
        for: 30m
        labels: {severity: info}
        annotations:
          summary: The link {{ $labels.src }}-{{ $labels.dst }} has been full for half an hour.

      - alert: ScmptcpLongDrain
        expr: max by (job) (scmptcp_drains) > 0
        for: 1d
        labels: {severity: info}
        annotations:
          summary: Something has been drained for a day. scmptcp:audit says by whom.
