# These compare the feed with its earlier days, and stay quiet until it has some. The thresholds are model-chosen.
groups:
  - name: consilium-feed-history
    interval: 2m
    rules:
      # Laboratories have their hours, so like hours are compared. A treatment is left out, since it may rightly end for every patient.
      - alert: ConsiliumVariableStopped
        expr: |
          (
            (
              sum by (source, variable) (increase(consilium_feed_variable_total{kind="vital"}[1h] offset 1d)) >= 10
              and sum by (source, variable) (increase(consilium_feed_variable_total[1h] offset 2d)) >= 10
              and on (source) sum by (source) (increase(consilium_feed_messages_total{outcome="stored"}[1h])) > 0
              unless sum by (source, variable) (increase(consilium_feed_variable_total[1h])) > 0
            ) or (
              sum by (source, variable) (increase(consilium_feed_variable_total{kind=~"vital|lab|score|amount"}[12h] offset 1d)) >= 10
              and sum by (source, variable) (increase(consilium_feed_variable_total[12h] offset 2d)) >= 10
              and on (source) sum by (source) (increase(consilium_feed_messages_total{outcome="stored"}[12h])) > 0
              unless sum by (source, variable) (increase(consilium_feed_variable_total[12h])) > 0
            )
          ) unless on (source) (
            min by (source) (consilium_feed_silence_seconds) > max by (source) (consilium_feed_limit_seconds{of="silence"})
          )
        for: 30m
        labels: { severity: warning }
        annotations:
          summary: '{{ $labels.source }} goes on sending, but no longer {{ $labels.variable }}.'
          action: 'Run `consilium inspect` on a recent message: its code or unit has probably changed.'

      - record: consilium:feed_magnitude:increase6h
        expr: |
          sum by (source, variable, power) (increase(consilium_feed_magnitude_total[6h]))

      # The mean of the magnitudes, and of their squares, over the week before.
      - record: consilium:feed_magnitude:usual
        expr: |
          sum by (source, variable, power) (increase(consilium_feed_magnitude_total{power!="0"}[7d] offset 6h))
            / ignoring (power) group_left ()
              (sum by (source, variable) (increase(consilium_feed_magnitude_total{power="0"}[7d] offset 6h)) >= 100)

      # The shift must be a doubling, and one and a half standard deviations: a few sick patients move troponin tenfold.
      - alert: ConsiliumVariableRescaled
        expr: |
          (
            consilium:feed_magnitude:increase6h{power="1"}
              / ignoring (power) (consilium:feed_magnitude:increase6h{power="0"} >= 10)
            - ignoring (power) consilium:feed_magnitude:usual{power="1"}
          ) ^ 2 > clamp_min(
            2.25 * (consilium:feed_magnitude:usual{power="2"} - ignoring (power) consilium:feed_magnitude:usual{power="1"} ^ 2), 1
          )
        for: 30m
        labels: { severity: warning }
        annotations:
          summary: '{{ $labels.variable }} from {{ $labels.source }} has jumped in scale.'
          action: 'Run `consilium inspect` on a recent message, and state the new unit in the mapping. Risks since then may be wrong.'

      - alert: ConsiliumCasesStopped
        expr: |
          sum(increase(consilium_cases_received_total{workflow="mortality"}[3h] offset 1d)) >= 10
          and sum(increase(consilium_cases_received_total{workflow="mortality"}[3h] offset 7d)) >= 10
          unless sum(increase(consilium_cases_received_total{workflow="mortality"}[3h])) > 0
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: 'No case has come for 3 hours, at a time when cases came yesterday and a week ago.'
          action: 'Run `consilium check`, and then ask those who send the cases.'
