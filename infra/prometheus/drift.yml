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
