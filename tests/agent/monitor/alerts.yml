# For "promtool test rules".
rule_files: [../../../packaging/monitor/latlab.rules.yml]
tests:
  - interval: 1m
    input_series:
      - series: latlab_monitor_written_timestamp_seconds{instance="pi"}
        values: 0+60x15 900x15
      - series: latlab_deadline_seconds{instance="pi",quantity="latency"}
        values: 0.0001x30
      - series: latlab_latency_window_max_seconds{instance="pi",quantity="latency",series="thread1",cpu="1"}
        values: 0.0001x5 0.00025 0.00004x20
      - series: latlab_latency_seconds_count{instance="pi",series="thread1",test="timer"}
        values: 0+60000x8 480000x20
      # This one was stopped on purpose, just after a miss.
      - series: latlab_monitor_running{instance="stopped"}
        values: 0x30
      - series: latlab_monitor_written_timestamp_seconds{instance="stopped"}
        values: 60x30
      - series: latlab_deadline_seconds{instance="stopped"}
        values: 1x30
      - series: latlab_latency_window_max_seconds{instance="stopped",series="thread0"}
        values: 2x30
    alert_rule_test:
      - {eval_time: 8m, alertname: LatlabThreadStarved}
      - eval_time: 12m
        alertname: LatlabThreadStarved
        exp_alerts:
          - exp_labels: {severity: critical, instance: pi, series: thread1, test: timer}
            exp_annotations: {summary: thread1 on pi has not run for minutes}
      - {eval_time: 5m, alertname: LatlabDeadlineMissed}
      - eval_time: 6m
        alertname: LatlabDeadlineMissed
        exp_alerts:
          - exp_labels: {severity: critical, instance: pi, quantity: latency, series: thread1, cpu: "1"}
            exp_annotations: {summary: "pi missed its deadline: 250us in thread1"}
      - {eval_time: 15m, alertname: LatlabMonitorSilent}
      - eval_time: 28m
        alertname: LatlabMonitorSilent
        exp_alerts:
          - exp_labels: {severity: warning, instance: pi}
            exp_annotations: {summary: The latency monitor on pi no longer reports}
