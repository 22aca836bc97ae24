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

  - name: ConsiliumMoreDeathsThanExpected fires
    interval: 1m
    input_series:
      - { series: 'consilium_outcome_stays{outcome="died", instance="a"}', values: 60x120 }
      - { series: 'consilium_outcome_expected_deaths{outcome="survived", instance="a"}', values: 30x120 }
      - { series: 'consilium_outcome_expected_deaths{outcome="pending", instance="a"}', values: 2x120 }
    alert_rule_test:
      - alertname: ConsiliumMoreDeathsThanExpected
        eval_time: 2h
        exp_alerts:
          - exp_labels: { severity: warning }
            exp_annotations:
              summary: 'Over 90 days, more patients died than the served risks foretold, by more than chance.'
              action: 'Run `consilium eval --recorded` to see in which wards and months. Rule out the feed and the care, and then `consilium recalibrate`.'

  - name: ConsiliumMoreDeathsThanExpected allows for small numbers, whatever the replicas
    interval: 1m
    input_series:
      - { series: 'consilium_outcome_stays{outcome="died", instance="a"}', values: 9x120 }
      - { series: 'consilium_outcome_expected_deaths{outcome="survived", instance="a"}', values: 3x120 }
      - { series: 'consilium_outcome_expected_deaths{outcome="pending", instance="a"}', values: 0x120 }
      - { series: 'consilium_outcome_stays{outcome="died", instance="b"}', values: 9x120 }
      - { series: 'consilium_outcome_expected_deaths{outcome="survived", instance="b"}', values: 3x120 }
      - { series: 'consilium_outcome_expected_deaths{outcome="pending", instance="b"}', values: 0x120 }
    alert_rule_test:
      - alertname: ConsiliumMoreDeathsThanExpected
        eval_time: 2h
        exp_alerts: []

  - name: ConsiliumMoreDeathsThanExpected allows for deaths that come before the discharges
    interval: 1m
    input_series:
      - { series: 'consilium_outcome_stays{outcome="died", instance="a"}', values: 60x120 }
      - { series: 'consilium_outcome_expected_deaths{outcome="survived", instance="a"}', values: 30x120 }
      - { series: 'consilium_outcome_expected_deaths{outcome="pending", instance="a"}', values: 25x120 }
    alert_rule_test:
      - alertname: ConsiliumMoreDeathsThanExpected
        eval_time: 2h
        exp_alerts: []

  - name: ConsiliumMoreDeathsThanExpected ignores a small excess in large numbers
    interval: 1m
    input_series:
      - { series: 'consilium_outcome_stays{outcome="died", instance="a"}', values: 2300x120 }
      - { series: 'consilium_outcome_expected_deaths{outcome="survived", instance="a"}', values: 2000x120 }
      - { series: 'consilium_outcome_expected_deaths{outcome="pending", instance="a"}', values: 0x120 }
    alert_rule_test:
      - alertname: ConsiliumMoreDeathsThanExpected
        eval_time: 2h
        exp_alerts: []

  - name: ConsiliumFewerDeathsThanExpected fires
    interval: 1m
    input_series:
      - { series: 'consilium_outcome_stays{outcome="died", instance="a"}', values: 25x120 }
      - { series: 'consilium_outcome_expected_deaths{outcome="survived", instance="a"}', values: 60x120 }
      - { series: 'consilium_outcome_expected_deaths{outcome="pending", instance="a"}', values: 5x120 }
    alert_rule_test:
      - alertname: ConsiliumFewerDeathsThanExpected
        eval_time: 2h
        exp_alerts:
          - exp_labels: { severity: warning }
            exp_annotations:
              summary: 'Over 90 days, fewer patients died than the served risks foretold, by more than chance.'
              action: 'Check that deaths reach `consilium outcomes`, run `consilium eval --recorded`, and then `consilium recalibrate`.'

  - name: ConsiliumFewerDeathsThanExpected allows for small numbers
    interval: 1m
    input_series:
      - { series: 'consilium_outcome_stays{outcome="died", instance="a"}', values: 1x120 }
      - { series: 'consilium_outcome_expected_deaths{outcome="survived", instance="a"}', values: 5x120 }
      - { series: 'consilium_outcome_expected_deaths{outcome="pending", instance="a"}', values: 0x120 }
    alert_rule_test:
      - alertname: ConsiliumFewerDeathsThanExpected
        eval_time: 2h
        exp_alerts: []

  - name: ConsiliumFewerDeathsThanExpected allows for stays that have not ended
    interval: 1m
    input_series:
      - { series: 'consilium_outcome_stays{outcome="died", instance="a"}', values: 25x120 }
      - { series: 'consilium_outcome_expected_deaths{outcome="survived", instance="a"}', values: 50x120 }
      - { series: 'consilium_outcome_expected_deaths{outcome="pending", instance="a"}', values: 150x120 }
    alert_rule_test:
      - alertname: ConsiliumFewerDeathsThanExpected
        eval_time: 2h
        exp_alerts: []
