# For "promtool test rules".
rule_files: [../../packaging/monitor/latlab.rules.yml]
tests:
  - interval: 1m
    input_series:
      - series: latlab_monitor_written_timestamp_seconds{instance="pi"}
        values: 0+60x15 900x15
      - series: latlab_deadline_seconds{instance="pi",quantity="latency"}
        values: 0.0001x30
      - series: latlab_latency_window_max_seconds{instance="pi",quantity="latency",series="thread1",cpu="1"}
        values: 0.0001x5 0.00025 0.00004x20
    alert_rule_test:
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
