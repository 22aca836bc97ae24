# The thresholds are model-chosen starting points. Each source's own limits come from the setting feed.sources.
groups:
  - name: consilium-feed
    rules:
      - alert: ConsiliumFeedStopped
        expr: |
          min(consilium_feed_silence_seconds and on (source) consilium_feed_limit_seconds{of="silence"})
            > min(consilium_feed_limit_seconds{of="silence"} and on (source) consilium_feed_silence_seconds)
          and sum(consilium_open_stays) > 0
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: 'Stays are open, and no source sends anything. Every risk on the board is growing old.'
          action: 'Tell the wards. Run `consilium check`, and then ask those who run the interface engine.'

      - alert: ConsiliumSourceSilent
        expr: |
          min by (source) (consilium_feed_silence_seconds) > max by (source) (consilium_feed_limit_seconds{of="silence"})
        for: 2m
        labels: { severity: warning }
        annotations:
          summary: 'The source {{ $labels.source }} has stopped sending.'
          action: 'Ask its owner, and check its key or certificate. If it is retired, set its silentMinutes in feed.sources to 0.'

      - alert: ConsiliumRisksOld
        expr: |
          max(consilium_open_stays{state="old"}) > 0
        for: 30m
        labels: { severity: warning }
        annotations:
          summary: 'Some open stays get no new values.'
          action: 'Find them on the ward board. A monitor has lost its patient, or a discharge was never sent.'

      - alert: ConsiliumRisksBehind
        expr: |
          sum(max by (state) (consilium_open_stays{state=~"behind|failed"})) > 0
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: 'Some stays have values that are not being assessed.'
          action: 'See that every stage has a running replica. `consilium list --workflow stay` shows those that failed.'

      - alert: ConsiliumSourceLate
        expr: |
          histogram_quantile(0.5, sum by (source, le) (increase(consilium_feed_delay_seconds_bucket[30m])))
            > max by (source) (consilium_feed_limit_seconds{of="delay"})
          and sum by (source) (increase(consilium_feed_delay_seconds_count[30m])) >= 10
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: 'Most values from {{ $labels.source }} arrive late.'
          action: "Look at the sender's queue and at consumer lag. A delay of whole hours points to input.timezone."

      - alert: ConsiliumSourceAhead
        expr: |
          sum by (source) (increase(consilium_feed_delay_seconds_bucket{le=~"-600([.]0)?"}[30m]))
            / (sum by (source) (increase(consilium_feed_delay_seconds_count[30m])) >= 10) > 0.5
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: 'Most values from {{ $labels.source }} are dated in the future.'
          action: "Check the sender's clock and zone, and input.timezone."

      - alert: ConsiliumSourceRefused
        expr: |
          (sum by (source) (increase(consilium_feed_messages_total{outcome="refused"}[30m])) >= 3)
            / sum by (source) (increase(consilium_feed_messages_total{outcome=~"stored|refused"}[30m])) > 0.05
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: 'Over 5% of the messages from {{ $labels.source }} are refused.'
          action: "Read the causes with `consilium dead-letter list`, or in the sender's log of answers."

      # Many messages and values are never meant to be read, so these two look for a rise.
      - alert: ConsiliumMessagesUnread
        expr: |
          sum by (source) (increase(consilium_feed_messages_total{outcome="unread"}[1h]))
            / (sum by (source) (increase(consilium_feed_messages_total[1h])) >= 30)
          - sum by (source) (increase(consilium_feed_messages_total{outcome="unread"}[1d] offset 1h))
            / sum by (source) (increase(consilium_feed_messages_total[1d] offset 1h))
          > 0.3
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: 'Far more messages than usual from {{ $labels.source }} are of a type that is not read.'
          action: 'Run `consilium inspect` on a recent message: the sender has probably changed its type.'

      - alert: ConsiliumValuesLeftOut
        expr: |
          sum by (source, outcome) (increase(consilium_feed_values_total{outcome!="read"}[1h]))
            / on (source) group_left () (sum by (source) (increase(consilium_feed_values_total[1h])) >= 100)
          - sum by (source, outcome) (increase(consilium_feed_values_total[1d] offset 1h))
            / on (source) group_left sum by (source) (increase(consilium_feed_values_total[1d] offset 1h))
          > 0.2
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: 'Far more values than usual from {{ $labels.source }} are left out: {{ $labels.outcome }}.'
          action: 'Run `consilium inspect` on a recent message, and add what has changed to the mapping.'
