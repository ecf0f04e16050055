# Prometheus alerts for latlab-agent monitor. See docs/monitoring.md.
groups:
  - name: latlab
    rules:
      # There is no "for": one late sample is a miss.
      - alert: LatlabDeadlineMissed
        expr: >-
          latlab_latency_window_max_seconds
          > ignoring (series, cpu) group_left latlab_deadline_seconds
          unless on (instance) latlab_monitor_running == 0
        labels:
          severity: critical
        annotations:
          summary: >-
            {{ $labels.instance }} missed its deadline:
            {{ $value | humanizeDuration }} in {{ $labels.series }}

      # A thread that never wakes has no sample to be late with.
      - alert: LatlabThreadStarved
        expr: >-
          changes(latlab_latency_seconds_count{test="timer"}[3m]) == 0
          and on (instance) changes(latlab_monitor_written_timestamp_seconds[3m]) > 1
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.series }} on {{ $labels.instance }} has not run for minutes"

      # node_exporter goes on serving the last file of a monitor that has died. A board's clock may
      # be wrong, so the time stamp is compared only with itself.
      - alert: LatlabMonitorSilent
        expr: >-
          changes(latlab_monitor_written_timestamp_seconds[5m]) == 0
          unless on (instance) latlab_monitor_running == 0
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "The latency monitor on {{ $labels.instance }} no longer reports"
