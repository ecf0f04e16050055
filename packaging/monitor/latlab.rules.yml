# Prometheus alerts for latlab-agent monitor. See docs/monitoring.md.
groups:
  - name: latlab
    rules:
      # There is no "for": one late sample is a miss.
      - alert: LatlabDeadlineMissed
        expr: >-
          latlab_latency_window_max_seconds
          > ignoring (series, cpu) group_left latlab_deadline_seconds
        labels:
          severity: critical
        annotations:
          summary: >-
            {{ $labels.instance }} missed its deadline:
            {{ $value | humanizeDuration }} in {{ $labels.series }}

      # node_exporter goes on serving the last file of a monitor that has died. A board's clock may
      # be wrong, so the time stamp is compared only with itself.
      - alert: LatlabMonitorSilent
        expr: changes(latlab_monitor_written_timestamp_seconds[5m]) == 0
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "The latency monitor on {{ $labels.instance }} no longer reports"
