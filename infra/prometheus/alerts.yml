# Thresholds are starting points for operations. None of them is a clinical limit.
groups:
  - name: consilium-services
    rules:
      - alert: ConsiliumServiceDown
        expr: |
          up{job="consilium"} == 0
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: '{{ $labels.instance }} does not answer scrapes.'
          action: "Read the service's log and restart it. Accepted cases are safe, and go on when it is back."

      # A stopped container leaves service discovery, so it is never seen as down. The demo is meant to end.
      - alert: ConsiliumServiceGone
        expr: |
          count by (service) (last_over_time(up{job="consilium", service!="demo"}[1h]))
          unless count by (service) (up{job="consilium"})
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: 'No replica of {{ $labels.service }} is left.'
          action: 'Start the service again. If it was removed on purpose, this clears in an hour.'

      # The outbox age is read from the database at each scrape, and left out when that fails.
      - alert: ConsiliumDatabaseUnreadable
        expr: |
          up{job="consilium"} == 1 unless on (job, instance) consilium_outbox_oldest_age_seconds
        for: 3m
        labels: { severity: critical }
        annotations:
          summary: '{{ $labels.instance }} cannot read the event log.'
          action: 'Check PostgreSQL and the network to it. Services wait, and lose nothing.'

  - name: consilium-flow
    rules:
      - alert: ConsiliumOutboxStuck
        expr: |
          max(consilium_outbox_oldest_age_seconds) > 60
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: 'Committed events are not being published.'
          action: 'Check Kafka with `consilium check`. The events are safe in the log, and go out when it is back.'

      - alert: ConsiliumStalled
        expr: |
          max(consilium_deliberations_runnable) > 0
          unless sum(rate(consilium_stage_duration_seconds_count[10m])) > 0
        for: 10m
        labels: { severity: critical }
        annotations:
          summary: 'Work is due, but no stage finishes any.'
          action: 'See that every stage has a running replica, and whether the model endpoint answers.'

      # A burst that is draining is normal, however large.
      - alert: ConsiliumBacklogGrowing
        expr: |
          max by (group, topic) (consilium_consumer_lag) > 1000
          and max by (group, topic) (deriv(consilium_consumer_lag[15m])) > 0
        for: 20m
        labels: { severity: warning }
        annotations:
          summary: '{{ $labels.topic }} fills faster than it is read.'
          action: 'Add replicas of the slowest stage, or raise llm.concurrency if calls wait for slots.'

      - alert: ConsiliumDeliveriesWaiting
        expr: |
          max by (outlet) (consilium_delivery_oldest_age_seconds) > 300
        labels: { severity: critical }
        annotations:
          summary: 'A result or a critical value has waited 5 minutes for the outlet {{ $labels.outlet }}.'
          action: '`consilium deliveries` gives the cause. Nothing is lost, but clinicians are not being told.'

      - alert: ConsiliumDeliveriesRefused
        expr: |
          max by (outlet) (consilium_deliveries{state="refused"}) > 0
        labels: { severity: warning }
        annotations:
          summary: 'The outlet {{ $labels.outlet }} has messages that were refused.'
          action: '`consilium deliveries` gives the cause. Mend it, then run `consilium deliveries resend --all`.'

      - alert: ConsiliumCardsFailing
        expr: |
          (sum(increase(consilium_cds_duration_seconds_count{outcome="failed"}[10m])) > 5)
          or (sum(increase(consilium_cds_refused_tokens_total[10m])) > 5)
        labels: { severity: warning }
        annotations:
          summary: "The EHR's CDS Hooks calls are failing, or its tokens are refused."
          action: "Run `consilium check`, and read the gateway's answer in the EHR's log."

      - alert: ConsiliumCasesFailing
        expr: |
          sum by (workflow) (increase(consilium_cases_failed_total[15m]))
          > 0.05 * sum by (workflow) (increase(consilium_cases_received_total[15m]))
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: 'Over 5% of {{ $labels.workflow }} deliberations fail.'
          action: '`consilium show ID` gives the cause, with an id from the log. Mend it, then run `consilium retry --all`.'

      - alert: ConsiliumDeadLetters
        expr: |
          sum by (topic) (increase(consilium_dead_letters_total[15m])) > 0
        labels: { severity: warning }
        annotations:
          summary: 'Messages from {{ $labels.topic }} were set aside.'
          action: 'Read their causes with `consilium dead-letter list`, mend the producer, and send them again.'

  - name: consilium-inbound
    rules:
      - alert: ConsiliumMllpRefusing
        expr: |
          sum by (outcome) (increase(consilium_mllp_messages_total{outcome=~"refused|failed"}[15m])) > 0
        labels: { severity: warning }
        annotations:
          summary: 'Messages over MLLP are {{ $labels.outcome }}.'
          action: "Read the cause in the sender's copy of the acknowledgment, or for failed ones in the service's log."

      - alert: ConsiliumMllpTurningAway
        expr: |
          sum by (reason) (increase(consilium_mllp_dropped_connections_total{reason!="idle"}[5m])) > 0
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: 'MLLP connections keep being closed: {{ $labels.reason }}.'
          action: "The service's log names the sender. Check its certificate and framing, and mllp.maxConnections."

      - alert: ConsiliumMllpFindsNoIcu
        expr: |
          sum(increase(consilium_mllp_messages_total{outcome="not_icu"}[1h])) > 0
          unless sum(increase(consilium_mllp_messages_total{outcome="stored"}[1h])) > 0
        for: 30m
        labels: { severity: warning }
        annotations:
          summary: 'Messages come over MLLP, and none is for an ICU.'
          action: 'Look for an ICU among the wards of consilium_mllp_passed_over_total, and list it under icu in the mapping.'

      - alert: ConsiliumSchemaRegistryDown
        expr: |
          sum(increase(consilium_schema_registry_requests_total{outcome="failed"}[3m])) > 0
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: 'The Schema Registry cannot be used, and messages wait for it.'
          action: 'Run `consilium check`. The messages are safe on their topic.'

  - name: consilium-models
    rules:
      - alert: ConsiliumModelOutage
        expr: |
          max by (provider) (consilium_llm_endpoint_failing) == 1
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: 'The model provider {{ $labels.provider }} is not answering.'
          action: 'Run `consilium check`. Deliberations wait until llm.outageSeconds has passed, and then fail.'

      - alert: ConsiliumModelRefusing
        expr: |
          sum by (provider, cause) (increase(consilium_llm_failures_total{cause=~"key|forbidden|quota|unknown_model|wrong_url|certificate|no_provider"}[10m])) > 0
        labels: { severity: critical }
        annotations:
          summary: 'The model provider {{ $labels.provider }} cannot be used: {{ $labels.cause }}.'
          action: 'Run `consilium check`, do what it says, then run `consilium retry --all`.'

      - alert: ConsiliumAnswersInvalid
        expr: |
          sum by (model, role) (increase(consilium_llm_answers_total{attempt="first", outcome="invalid"}[30m]))
          / (sum by (model, role) (increase(consilium_llm_answers_total{attempt="first"}[30m])) > 20) > 0.2
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: 'Over 20% of first answers by {{ $labels.model }} as {{ $labels.role }} are refused.'
          action: '`consilium replay ID` shows why. Raise llm.maxOutputTokens if they are cut off, or use a stronger model.'

      - alert: ConsiliumPromptsTruncated
        expr: |
          sum by (model) (increase(consilium_llm_truncated_prompts_total[15m])) > 0
        labels: { severity: warning }
        annotations:
          summary: 'The server of {{ $labels.model }} cuts prompts short.'
          action: "Enlarge the server's context, and state its size in llm.contextTokens."

      - alert: ConsiliumResponsesLost
        expr: |
          sum by (model) (increase(consilium_llm_lost_responses_total[15m])) > 5
        labels: { severity: warning }
        annotations:
          summary: 'Responses of {{ $labels.model }} are being lost, and may still be billed.'
          action: 'Raise llm.timeoutSeconds, and the idle timeout of any proxy in between.'
