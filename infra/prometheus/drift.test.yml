# promtool test rules infra/prometheus/drift.test.yml
rule_files:
  - drift.yml
evaluation_interval: 30m

tests:
  - name: ConsiliumRiskDrift fires
    interval: 1h
    input_series:
      - series: 'consilium_risk_count{workflow="mortality"}'
        values: 0+10x72
      - series: 'consilium_risk_sum{workflow="mortality"}'
        values: 0+1x47 48+3x24
    alert_rule_test:
      - alertname: ConsiliumRiskDrift
        eval_time: 70h
        exp_alerts:
          - exp_labels: { severity: warning }
            exp_annotations:
              summary: "The day's mean risk is over 5 points from the week's."
              action: 'Look for a changed unit, mapping or bundle with `consilium inspect`, before concluding that the patients changed.'

  - name: ConsiliumRiskDrift stays quiet
    interval: 1h
    input_series:
      - series: 'consilium_risk_count{workflow="mortality"}'
        values: 0+10x72
      - series: 'consilium_risk_sum{workflow="mortality"}'
        values: 0+1x72
      - series: 'consilium_risk_count{workflow="stay"}'
        values: 0+10x72
      - series: 'consilium_risk_sum{workflow="stay"}'
        values: 0+1x47 48+5x24
    alert_rule_test:
      - alertname: ConsiliumRiskDrift
        eval_time: 70h
        exp_alerts: []

  - name: ConsiliumVariableVanished fires
    interval: 1h
    input_series:
      - series: 'consilium_missing_variables_count'
        values: 0+10x72
      - series: 'consilium_missing_variable_total{variable="creatinine"}'
        values: 0+1x63 64+10x8
    alert_rule_test:
      - alertname: ConsiliumVariableVanished
        eval_time: 71h
        exp_alerts:
          - exp_labels: { severity: warning, variable: creatinine }
            exp_annotations:
              summary: 'Far more cases than usual lack creatinine.'
              action: 'Run `consilium inspect` on a recent message: a feed has probably renamed or dropped it.'

  - name: ConsiliumVariableVanished stays quiet
    interval: 1h
    input_series:
      - series: 'consilium_missing_variables_count'
        values: 0+10x72
      - series: 'consilium_missing_variable_total{variable="creatinine"}'
        values: 0+9x72
    alert_rule_test:
      - alertname: ConsiliumVariableVanished
        eval_time: 71h
        exp_alerts: []
