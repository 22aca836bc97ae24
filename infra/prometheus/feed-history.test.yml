# promtool test rules infra/prometheus/feed-history.test.yml
rule_files:
  - feed-history.yml
evaluation_interval: 1h

tests:
  - name: ConsiliumVariableStopped fires for a vital sign in two hours, and a test in thirteen
    interval: 30m
    input_series:
      - series: 'consilium_feed_messages_total{source="lab", outcome="stored"}'
        values: 0+50x130
      - series: 'consilium_feed_variable_total{source="lab", variable="heart_rate", kind="vital"}'
        values: 0+10x125 1250x4
      - series: 'consilium_feed_variable_total{source="lab", variable="creatinine", kind="lab"}'
        values: 0+1x104 stale
      - series: 'consilium_feed_variable_total{source="lab", variable="sodium", kind="lab"}'
        values: 0+1x130
    alert_rule_test:
      - alertname: ConsiliumVariableStopped
        eval_time: 65h
        exp_alerts:
          - exp_labels: { severity: warning, source: lab, variable: heart_rate }
            exp_annotations:
              summary: 'lab goes on sending, but no longer heart_rate.'
              action: 'Run `consilium inspect` on a recent message: its code or unit has probably changed.'
          - exp_labels: { severity: warning, source: lab, variable: creatinine }
            exp_annotations:
              summary: 'lab goes on sending, but no longer creatinine.'
              action: 'Run `consilium inspect` on a recent message: its code or unit has probably changed.'

  - name: ConsiliumVariableStopped stays quiet for a restart, a pause, a rare test and a treatment
    interval: 30m
    input_series:
      - series: 'consilium_feed_messages_total{source="lab", outcome="stored"}'
        values: 0+50x130
      - series: 'consilium_feed_variable_total{source="lab", variable="heart_rate", kind="vital", instance="a"}'
        values: 0+10x120 stale
      - series: 'consilium_feed_variable_total{source="lab", variable="heart_rate", kind="vital", instance="b"}'
        values: _x120 0+10x10
      - series: 'consilium_feed_variable_total{source="lab", variable="creatinine", kind="lab"}'
        values: 0+1x120 120x9
      - series: 'consilium_feed_variable_total{source="lab", variable="albumin", kind="lab"}'
        values: 0+0.1x100 10x29
      - series: 'consilium_feed_variable_total{source="lab", variable="dopamine", kind="infusion"}'
        values: 0+10x100 1000x29
    alert_rule_test:
      - alertname: ConsiliumVariableStopped
        eval_time: 65h
        exp_alerts: []

  - name: ConsiliumVariableStopped stays quiet where the whole source is silent
    interval: 30m
    input_series:
      - series: 'consilium_feed_messages_total{source="lab", outcome="stored"}'
        values: 0+50x125 6250x4
      - series: 'consilium_feed_variable_total{source="lab", variable="heart_rate", kind="vital"}'
        values: 0+10x125 1250x4
      - series: 'consilium_feed_silence_seconds{source="lab"}'
        values: 0x126 1800+1800x3
      - series: 'consilium_feed_limit_seconds{source="lab", of="silence"}'
        values: 1800x130
    alert_rule_test:
      - alertname: ConsiliumVariableStopped
        eval_time: 65h
        exp_alerts: []

  - name: ConsiliumVariableRescaled fires for 88 times as much, and for an 18th
    interval: 1h
    input_series:
      - series: 'consilium_feed_magnitude_total{source="lab", variable="creatinine", power="0"}'
        values: 0+10x24 250+10x5
      - series: 'consilium_feed_magnitude_total{source="lab", variable="creatinine", power="1"}'
        values: 0+100x24 2565+165x5
      - series: 'consilium_feed_magnitude_total{source="lab", variable="creatinine", power="2"}'
        values: 0+1010x24 26972.5+2732.5x5
      - series: 'consilium_feed_magnitude_total{source="lab", variable="glucose", power="0"}'
        values: 0+10x24 250+10x5
      - series: 'consilium_feed_magnitude_total{source="lab", variable="glucose", power="1"}'
        values: 0+170x24 4210+130x5
      - series: 'consilium_feed_magnitude_total{source="lab", variable="glucose", power="2"}'
        values: 0+2892.5x24 71112.5+1692.5x5
    alert_rule_test:
      - alertname: ConsiliumVariableRescaled
        eval_time: 30h
        exp_alerts:
          - exp_labels: { severity: warning, source: lab, variable: creatinine }
            exp_annotations:
              summary: 'creatinine from lab has jumped in scale.'
              action: 'Run `consilium inspect` on a recent message, and state the new unit in the mapping. Risks since then may be wrong.'
          - exp_labels: { severity: warning, source: lab, variable: glucose }
            exp_annotations:
              summary: 'glucose from lab has jumped in scale.'
              action: 'Run `consilium inspect` on a recent message, and state the new unit in the mapping. Risks since then may be wrong.'

  - name: ConsiliumVariableRescaled stays quiet for a small shift, and within a wide spread
    interval: 1h
    input_series:
      - series: 'consilium_feed_magnitude_total{source="lab", variable="sodium", power="0"}'
        values: 0+10x24 250+10x5
      - series: 'consilium_feed_magnitude_total{source="lab", variable="sodium", power="1"}'
        values: 0+170x24 4255+175x5
      - series: 'consilium_feed_magnitude_total{source="lab", variable="sodium", power="2"}'
        values: 0+2890.1x24 72425+3062.6x5
      - series: 'consilium_feed_magnitude_total{source="lab", variable="troponin_t", power="0"}'
        values: 0+10x24 250+10x5
      - series: 'consilium_feed_magnitude_total{source="lab", variable="troponin_t", power="1"}'
        values: 0+80x24 2030+110x5
      - series: 'consilium_feed_magnitude_total{source="lab", variable="troponin_t", power="2"}'
        values: 0+730x24 18820+1300x5
    alert_rule_test:
      - alertname: ConsiliumVariableRescaled
        eval_time: 30h
        exp_alerts: []

  - name: ConsiliumCasesStopped fires
    interval: 1h
    input_series:
      - series: 'consilium_cases_received_total{workflow="mortality"}'
        values: 0+5x170 850x5
    alert_rule_test:
      - alertname: ConsiliumCasesStopped
        eval_time: 175h
        exp_alerts:
          - exp_labels: { severity: warning }
            exp_annotations:
              summary: 'No case has come for 3 hours, at a time when cases came yesterday and a week ago.'
              action: 'Run `consilium check`, and then ask those who send the cases.'

  - name: ConsiliumCasesStopped stays quiet after a single busy day
    interval: 1h
    input_series:
      - series: 'consilium_cases_received_total{workflow="mortality"}'
        values: 0x144 5+5x24 125x6
    alert_rule_test:
      - alertname: ConsiliumCasesStopped
        eval_time: 175h
        exp_alerts: []
