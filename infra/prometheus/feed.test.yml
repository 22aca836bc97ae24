# promtool test rules infra/prometheus/feed.test.yml
rule_files:
  - feed.yml
evaluation_interval: 5m

tests:
  - name: ConsiliumFeedStopped fires, though the laboratory is within its own limit
    interval: 1m
    input_series:
      - series: 'consilium_feed_silence_seconds{source="mllp"}'
        values: 0+60x60
      - series: 'consilium_feed_silence_seconds{source="lab"}'
        values: 0+60x60
      - series: 'consilium_feed_limit_seconds{source="mllp", of="silence"}'
        values: 1800x60
      - series: 'consilium_feed_limit_seconds{source="lab", of="silence"}'
        values: 43200x60
      - series: 'consilium_open_stays{state="current"}'
        values: 12x60
    alert_rule_test:
      - alertname: ConsiliumFeedStopped
        eval_time: 45m
        exp_alerts:
          - exp_labels: { severity: critical }
            exp_annotations:
              summary: 'Stays are open, and no source sends anything. Every risk on the board is growing old.'
              action: 'Tell the wards. Run `consilium check`, and then ask those who run the interface engine.'

  - name: ConsiliumFeedStopped stays quiet while one source sends
    interval: 1m
    input_series:
      - series: 'consilium_feed_silence_seconds{source="mllp"}'
        values: 5x60
      - series: 'consilium_feed_silence_seconds{source="lab"}'
        values: 0+60x60
      - series: 'consilium_feed_limit_seconds{source="mllp", of="silence"}'
        values: 1800x60
      - series: 'consilium_feed_limit_seconds{source="lab", of="silence"}'
        values: 1800x60
      - series: 'consilium_open_stays{state="current"}'
        values: 12x60
    alert_rule_test:
      - alertname: ConsiliumFeedStopped
        eval_time: 45m
        exp_alerts: []

  - name: ConsiliumFeedStopped stays quiet with no open stay
    interval: 1m
    input_series:
      - series: 'consilium_feed_silence_seconds{source="mllp"}'
        values: 0+60x60
      - series: 'consilium_feed_limit_seconds{source="mllp", of="silence"}'
        values: 1800x60
      - series: 'consilium_open_stays{state="current"}'
        values: 0x60
    alert_rule_test:
      - alertname: ConsiliumFeedStopped
        eval_time: 45m
        exp_alerts: []

  - name: ConsiliumFeedStopped stays quiet where the only source has no limit, as the demo has none
    interval: 1m
    input_series:
      - series: 'consilium_feed_silence_seconds{source="demo"}'
        values: 0+60x60
      - series: 'consilium_feed_limit_seconds{source="mllp", of="silence"}'
        values: 1800x60
      - series: 'consilium_open_stays{state="current"}'
        values: 12x60
    alert_rule_test:
      - alertname: ConsiliumFeedStopped
        eval_time: 45m
        exp_alerts: []

  - name: ConsiliumSourceSilent fires once, though the replica that reports it is replaced
    interval: 1m
    input_series:
      - series: 'consilium_feed_silence_seconds{source="lab", instance="a"}'
        values: 0+60x30 stale
      - series: 'consilium_feed_silence_seconds{source="lab", instance="b"}'
        values: _x30 1800+60x30
      - series: 'consilium_feed_limit_seconds{source="lab", of="silence"}'
        values: 1800x60
    alert_rule_test:
      - alertname: ConsiliumSourceSilent
        eval_time: 45m
        exp_alerts:
          - exp_labels: { severity: warning, source: lab }
            exp_annotations:
              summary: 'The source lab has stopped sending.'
              action: 'Ask its owner, and check its key or certificate. If it is retired, set its silentMinutes in feed.sources to 0.'

  - name: ConsiliumSourceSilent stays quiet within its limit, or with none
    interval: 1m
    input_series:
      - series: 'consilium_feed_silence_seconds{source="lab"}'
        values: 0+60x60
      - series: 'consilium_feed_silence_seconds{source="http"}'
        values: 0+60x60
      - series: 'consilium_feed_limit_seconds{source="lab", of="silence"}'
        values: 43200x60
    alert_rule_test:
      - alertname: ConsiliumSourceSilent
        eval_time: 60m
        exp_alerts: []

  - name: ConsiliumRisksOld fires
    interval: 1m
    input_series:
      - series: 'consilium_open_stays{state="old"}'
        values: 1x60
    alert_rule_test:
      - alertname: ConsiliumRisksOld
        eval_time: 45m
        exp_alerts:
          - exp_labels: { severity: warning }
            exp_annotations:
              summary: 'Some open stays get no new values.'
              action: 'Find them on the ward board. A monitor has lost its patient, or a discharge was never sent.'

  - name: ConsiliumRisksOld stays quiet for a short gap
    interval: 1m
    input_series:
      - series: 'consilium_open_stays{state="old"}'
        values: 0x20 1x20 0x20
      - series: 'consilium_open_stays{state="no_risk"}'
        values: 3x60
    alert_rule_test:
      - alertname: ConsiliumRisksOld
        eval_time: 40m
        exp_alerts: []

  - name: ConsiliumRisksBehind fires
    interval: 1m
    input_series:
      - series: 'consilium_open_stays{state="behind"}'
        values: 0x5 2x30
      - series: 'consilium_open_stays{state="failed"}'
        values: 0x35
    alert_rule_test:
      - alertname: ConsiliumRisksBehind
        eval_time: 30m
        exp_alerts:
          - exp_labels: { severity: critical }
            exp_annotations:
              summary: 'Some stays have values that are not being assessed.'
              action: 'See that every stage has a running replica. `consilium list --workflow stay` shows those that failed.'

  - name: ConsiliumRisksBehind stays quiet for a moment of it
    interval: 1m
    input_series:
      - series: 'consilium_open_stays{state="behind"}'
        values: 0x28 2 0x5
      - series: 'consilium_open_stays{state="failed"}'
        values: 0x35
      - series: 'consilium_open_stays{state="old"}'
        values: 4x35
    alert_rule_test:
      - alertname: ConsiliumRisksBehind
        eval_time: 30m
        exp_alerts: []

  - name: ConsiliumSourceLate fires
    interval: 1m
    input_series:
      - series: 'consilium_feed_delay_seconds_bucket{source="lab", le="-600"}'
        values: 0+0x60
      - series: 'consilium_feed_delay_seconds_bucket{source="lab", le="3600"}'
        values: 0+1x60
      - series: 'consilium_feed_delay_seconds_bucket{source="lab", le="7200"}'
        values: 0+5x60
      - series: 'consilium_feed_delay_seconds_bucket{source="lab", le="+Inf"}'
        values: 0+5x60
      - series: 'consilium_feed_delay_seconds_count{source="lab"}'
        values: 0+5x60
      - series: 'consilium_feed_limit_seconds{source="lab", of="delay"}'
        values: 3600x60
    alert_rule_test:
      - alertname: ConsiliumSourceLate
        eval_time: 60m
        exp_alerts:
          - exp_labels: { severity: warning, source: lab }
            exp_annotations:
              summary: 'Most values from lab arrive late.'
              action: "Look at the sender's queue and at consumer lag. A delay of whole hours points to input.timezone."

  - name: ConsiliumSourceLate stays quiet for a late minority
    interval: 1m
    input_series:
      - series: 'consilium_feed_delay_seconds_bucket{source="lab", le="-600"}'
        values: 0+0x60
      - series: 'consilium_feed_delay_seconds_bucket{source="lab", le="3600"}'
        values: 0+4x60
      - series: 'consilium_feed_delay_seconds_bucket{source="lab", le="7200"}'
        values: 0+5x60
      - series: 'consilium_feed_delay_seconds_bucket{source="lab", le="+Inf"}'
        values: 0+5x60
      - series: 'consilium_feed_delay_seconds_count{source="lab"}'
        values: 0+5x60
      - series: 'consilium_feed_limit_seconds{source="lab", of="delay"}'
        values: 3600x60
    alert_rule_test:
      - alertname: ConsiliumSourceLate
        eval_time: 60m
        exp_alerts: []

  - name: ConsiliumSourceAhead fires
    interval: 1m
    input_series:
      - series: 'consilium_feed_delay_seconds_bucket{source="lab", le="-600"}'
        values: 0+4x60
      - series: 'consilium_feed_delay_seconds_bucket{source="lab", le="3600"}'
        values: 0+5x60
      - series: 'consilium_feed_delay_seconds_bucket{source="lab", le="7200"}'
        values: 0+5x60
      - series: 'consilium_feed_delay_seconds_bucket{source="lab", le="+Inf"}'
        values: 0+5x60
      - series: 'consilium_feed_delay_seconds_count{source="lab"}'
        values: 0+5x60
    alert_rule_test:
      - alertname: ConsiliumSourceAhead
        eval_time: 60m
        exp_alerts:
          - exp_labels: { severity: warning, source: lab }
            exp_annotations:
              summary: 'Most values from lab are dated in the future.'
              action: "Check the sender's clock and zone, and input.timezone."

  - name: ConsiliumSourceAhead stays quiet for one wrong clock
    interval: 1m
    input_series:
      - series: 'consilium_feed_delay_seconds_bucket{source="lab", le="-600"}'
        values: 0+1x60
      - series: 'consilium_feed_delay_seconds_bucket{source="lab", le="3600"}'
        values: 0+5x60
      - series: 'consilium_feed_delay_seconds_bucket{source="lab", le="7200"}'
        values: 0+5x60
      - series: 'consilium_feed_delay_seconds_bucket{source="lab", le="+Inf"}'
        values: 0+5x60
      - series: 'consilium_feed_delay_seconds_count{source="lab"}'
        values: 0+5x60
    alert_rule_test:
      - alertname: ConsiliumSourceAhead
        eval_time: 60m
        exp_alerts: []

  - name: ConsiliumSourceRefused fires, however much is passed over
    interval: 1m
    input_series:
      - series: 'consilium_feed_messages_total{source="lab", outcome="stored"}'
        values: 0+9x60
      - series: 'consilium_feed_messages_total{source="lab", outcome="refused"}'
        values: 0+1x60
      - series: 'consilium_feed_messages_total{source="lab", outcome="passed_over"}'
        values: 0+500x60
    alert_rule_test:
      - alertname: ConsiliumSourceRefused
        eval_time: 60m
        exp_alerts:
          - exp_labels: { severity: warning, source: lab }
            exp_annotations:
              summary: 'Over 5% of the messages from lab are refused.'
              action: "Read the causes with `consilium dead-letter list`, or in the sender's log of answers."

  - name: ConsiliumSourceRefused stays quiet for a small share, or a single message
    interval: 1m
    input_series:
      - series: 'consilium_feed_messages_total{source="lab", outcome="stored"}'
        values: 0+99x60
      - series: 'consilium_feed_messages_total{source="lab", outcome="refused"}'
        values: 0+1x60
      - series: 'consilium_feed_messages_total{source="http", outcome="refused"}'
        values: 0x40 1x20
    alert_rule_test:
      - alertname: ConsiliumSourceRefused
        eval_time: 60m
        exp_alerts: []

  - name: ConsiliumMessagesUnread fires
    interval: 10m
    input_series:
      - series: 'consilium_feed_messages_total{source="lab", outcome="stored"}'
        values: 0+80x23 1840x5
      - series: 'consilium_feed_messages_total{source="lab", outcome="unread"}'
        values: 0+20x23 560+100x5
    alert_rule_test:
      - alertname: ConsiliumMessagesUnread
        eval_time: 290m
        exp_alerts:
          - exp_labels: { severity: warning, source: lab }
            exp_annotations:
              summary: 'Far more messages than usual from lab are of a type that is not read.'
              action: 'Run `consilium inspect` on a recent message: the sender has probably changed its type.'

  - name: ConsiliumMessagesUnread stays quiet for a large and steady share
    interval: 10m
    input_series:
      - series: 'consilium_feed_messages_total{source="lab", outcome="stored"}'
        values: 0+20x29
      - series: 'consilium_feed_messages_total{source="lab", outcome="unread"}'
        values: 0+80x29
    alert_rule_test:
      - alertname: ConsiliumMessagesUnread
        eval_time: 290m
        exp_alerts: []

  - name: ConsiliumValuesLeftOut fires
    interval: 10m
    input_series:
      - series: 'consilium_feed_values_total{source="lab", outcome="read"}'
        values: 0+100x23 2330+30x5
      - series: 'consilium_feed_values_total{source="lab", outcome="unit"}'
        values: 0x23 70+70x5
      - series: 'consilium_feed_values_total{source="lab", outcome="unknown"}'
        values: 0+30x29
    alert_rule_test:
      - alertname: ConsiliumValuesLeftOut
        eval_time: 290m
        exp_alerts:
          - exp_labels: { severity: warning, source: lab, outcome: unit }
            exp_annotations:
              summary: 'Far more values than usual from lab are left out: unit.'
              action: 'Run `consilium inspect` on a recent message, and add what has changed to the mapping.'

  - name: ConsiliumValuesLeftOut stays quiet for a large and steady share
    interval: 10m
    input_series:
      - series: 'consilium_feed_values_total{source="lab", outcome="read"}'
        values: 0+100x29
      - series: 'consilium_feed_values_total{source="lab", outcome="unknown"}'
        values: 0+300x29
    alert_rule_test:
      - alertname: ConsiliumValuesLeftOut
        eval_time: 290m
        exp_alerts: []
