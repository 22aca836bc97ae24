# These compare recent cases with the week before, and stay quiet where there are too few.
groups:
  - name: consilium-drift
    interval: 2m
    rules:
      # A live stay reports a risk at each look at its band, and those are not results.
      - alert: ConsiliumRiskDrift
        expr: |
          abs(
            sum(increase(consilium_risk_sum{workflow="mortality"}[1d]))
              / (sum(increase(consilium_risk_count{workflow="mortality"}[1d])) > 100)
            - sum(increase(consilium_risk_sum{workflow="mortality"}[7d] offset 1d))
              / (sum(increase(consilium_risk_count{workflow="mortality"}[7d] offset 1d)) > 100)
          ) > 0.05
        for: 1h
        labels: { severity: warning }
        annotations:
          summary: "The day's mean risk is over 5 points from the week's."
          action: 'Look for a changed unit, mapping or bundle with `consilium inspect`, before concluding that the patients changed.'

      - alert: ConsiliumVariableVanished
        expr: |
          sum by (variable) (increase(consilium_missing_variable_total[6h]))
            / scalar(sum(increase(consilium_missing_variables_count[6h])) > 30)
          - sum by (variable) (increase(consilium_missing_variable_total[7d] offset 6h))
            / scalar(sum(increase(consilium_missing_variables_count[7d] offset 6h)) > 100)
          > 0.3
        for: 1h
        labels: { severity: warning }
        annotations:
          summary: 'Far more cases than usual lack {{ $labels.variable }}.'
          action: 'Run `consilium inspect` on a recent message: a feed has probably renamed or dropped it.'

      # The square root of a Poisson count varies by 0.5 whatever its size, so 1.5 is three standard deviations. Early
      # outcomes are mostly deaths and quick discharges, so each rule takes the pending stays the way that keeps it quiet.
      - alert: ConsiliumMoreDeathsThanExpected
        expr: |
          sqrt(max(consilium_outcome_stays{outcome="died"}))
            - sqrt(sum(max by (outcome) (consilium_outcome_expected_deaths))) > 1.5
          and max(consilium_outcome_stays{outcome="died"})
            > 1.2 * sum(max by (outcome) (consilium_outcome_expected_deaths))
        for: 1h
        labels: { severity: warning }
        annotations:
          summary: 'Over 90 days, more patients died than the served risks foretold, by more than chance.'
          action: 'Run `consilium eval --recorded` to see in which wards and months. Rule out the feed and the care, and then `consilium recalibrate`.'

      - alert: ConsiliumFewerDeathsThanExpected
        expr: |
          sqrt(sum(max by (outcome) (consilium_outcome_expected_deaths)))
            - sqrt(max(consilium_outcome_stays{outcome="died"}) + max(consilium_outcome_expected_deaths{outcome="pending"})) > 1.5
          and max(consilium_outcome_stays{outcome="died"}) + max(consilium_outcome_expected_deaths{outcome="pending"})
            < 0.8 * sum(max by (outcome) (consilium_outcome_expected_deaths))
        for: 1h
        labels: { severity: warning }
        annotations:
          summary: 'Over 90 days, fewer patients died than the served risks foretold, by more than chance.'
          action: 'Check that deaths reach `consilium outcomes`, run `consilium eval --recorded`, and then `consilium recalibrate`.'
