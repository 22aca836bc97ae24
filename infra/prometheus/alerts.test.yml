# promtool test rules infra/prometheus/alerts.test.yml
# Each alert has a history that must fire it, and a similar one that must not.
rule_files:
  - alerts.yml

tests:
  - name: ConsiliumServiceDown fires
    interval: 1m
    input_series:
      - series: 'up{job="consilium", instance="a"}'
        values: 1 0x10
    alert_rule_test:
      - alertname: ConsiliumServiceDown
        eval_time: 5m
        exp_alerts:
          - exp_labels: { severity: critical, job: consilium, instance: a }
            exp_annotations:
              summary: 'a does not answer scrapes.'
              action: "Read the service's log and restart it. Accepted cases are safe, and go on when it is back."

  - name: ConsiliumServiceDown stays quiet
    interval: 1m
    input_series:
      - series: 'up{job="consilium", instance="a"}'
        values: 1 0 1x10
    alert_rule_test:
      - alertname: ConsiliumServiceDown
        eval_time: 5m
        exp_alerts: []

  - name: ConsiliumServiceGone fires
    interval: 1m
    input_series:
      - series: 'up{job="consilium", service="fusion", instance="a"}'
        values: 1 1 stale
    alert_rule_test:
      - alertname: ConsiliumServiceGone
        eval_time: 6m
        exp_alerts:
          - exp_labels: { severity: critical, service: fusion }
            exp_annotations:
              summary: 'No replica of fusion is left.'
              action: 'Start the service again. If it was removed on purpose, this clears in an hour.'

  - name: ConsiliumServiceGone stays quiet
    interval: 1m
    input_series:
      - series: 'up{job="consilium", service="demo", instance="d"}'
        values: 1 1 stale
      - series: 'up{job="consilium", service="fusion", instance="a"}'
        values: 1 1 stale
      - series: 'up{job="consilium", service="fusion", instance="b"}'
        values: 1x10
    alert_rule_test:
      - alertname: ConsiliumServiceGone
        eval_time: 6m
        exp_alerts: []

  - name: ConsiliumDatabaseUnreadable fires
    interval: 1m
    input_series:
      - series: 'up{job="consilium", instance="a"}'
        values: 1x10
    alert_rule_test:
      - alertname: ConsiliumDatabaseUnreadable
        eval_time: 5m
        exp_alerts:
          - exp_labels: { severity: critical, job: consilium, instance: a }
            exp_annotations:
              summary: 'a cannot read the event log.'
              action: 'Check PostgreSQL and the network to it. Services wait, and lose nothing.'

  - name: ConsiliumDatabaseUnreadable stays quiet
    interval: 1m
    input_series:
      - series: 'up{job="consilium", instance="a"}'
        values: 1x10
      - series: 'consilium_outbox_oldest_age_seconds{job="consilium", instance="a"}'
        values: 0x10
    alert_rule_test:
      - alertname: ConsiliumDatabaseUnreadable
        eval_time: 5m
        exp_alerts: []

  - name: ConsiliumOutboxStuck fires
    interval: 1m
    input_series:
      - series: 'consilium_outbox_oldest_age_seconds'
        values: 0+60x10
    alert_rule_test:
      - alertname: ConsiliumOutboxStuck
        eval_time: 6m
        exp_alerts:
          - exp_labels: { severity: critical }
            exp_annotations:
              summary: 'Committed events are not being published.'
              action: 'Check Kafka with `consilium check`. The events are safe in the log, and go out when it is back.'

  - name: ConsiliumOutboxStuck stays quiet
    interval: 1m
    input_series:
      - series: 'consilium_outbox_oldest_age_seconds'
        values: 0 90 0x10
    alert_rule_test:
      - alertname: ConsiliumOutboxStuck
        eval_time: 6m
        exp_alerts: []

  - name: ConsiliumStalled fires
    interval: 1m
    input_series:
      - series: 'consilium_deliberations_runnable'
        values: 5x30
      - series: 'consilium_stage_duration_seconds_count'
        values: 9x30
    alert_rule_test:
      - alertname: ConsiliumStalled
        eval_time: 20m
        exp_alerts:
          - exp_labels: { severity: critical }
            exp_annotations:
              summary: 'Work is due, but no stage finishes any.'
              action: 'See that every stage has a running replica, and whether the model endpoint answers.'

  - name: ConsiliumStalled stays quiet
    interval: 1m
    input_series:
      - series: 'consilium_deliberations_runnable'
        values: 5x30
      - series: 'consilium_stage_duration_seconds_count'
        values: 0+1x30
    alert_rule_test:
      - alertname: ConsiliumStalled
        eval_time: 20m
        exp_alerts: []

  - name: ConsiliumBacklogGrowing fires
    interval: 1m
    input_series:
      - series: 'consilium_consumer_lag{group="g", topic="consilium.cases"}'
        values: 1000+100x40
    alert_rule_test:
      - alertname: ConsiliumBacklogGrowing
        eval_time: 30m
        exp_alerts:
          - exp_labels: { severity: warning, group: g, topic: consilium.cases }
            exp_annotations:
              summary: 'consilium.cases fills faster than it is read.'
              action: 'Add replicas of the slowest stage, or raise llm.concurrency if calls wait for slots.'

  - name: ConsiliumBacklogGrowing stays quiet
    interval: 1m
    input_series:
      - series: 'consilium_consumer_lag{group="g", topic="consilium.cases"}'
        values: 0 40000-500x40
    alert_rule_test:
      - alertname: ConsiliumBacklogGrowing
        eval_time: 30m
        exp_alerts: []

  - name: ConsiliumDeliveriesWaiting fires
    interval: 1m
    input_series:
      - series: 'consilium_delivery_oldest_age_seconds{outlet="webhook"}'
        values: 0+60x20
    alert_rule_test:
      - alertname: ConsiliumDeliveriesWaiting
        eval_time: 10m
        exp_alerts:
          - exp_labels: { severity: critical, outlet: webhook }
            exp_annotations:
              summary: 'A result or a critical value has waited 5 minutes for the outlet webhook.'
              action: '`consilium deliveries` gives the cause. Nothing is lost, but clinicians are not being told.'

  - name: ConsiliumDeliveriesWaiting stays quiet
    interval: 1m
    input_series:
      - series: 'consilium_delivery_oldest_age_seconds{outlet="webhook"}'
        values: 0 60 120 0x20
    alert_rule_test:
      - alertname: ConsiliumDeliveriesWaiting
        eval_time: 10m
        exp_alerts: []

  - name: ConsiliumDeliveriesRefused fires
    interval: 1m
    input_series:
      - series: 'consilium_deliveries{outlet="fhir", state="refused"}'
        values: 0 1x20
    alert_rule_test:
      - alertname: ConsiliumDeliveriesRefused
        eval_time: 10m
        exp_alerts:
          - exp_labels: { severity: warning, outlet: fhir }
            exp_annotations:
              summary: 'The outlet fhir has messages that were refused.'
              action: '`consilium deliveries` gives the cause. Mend it, then run `consilium deliveries resend --all`.'

  - name: ConsiliumDeliveriesRefused stays quiet
    interval: 1m
    input_series:
      - series: 'consilium_deliveries{outlet="fhir", state="refused"}'
        values: 0 1 0x20
    alert_rule_test:
      - alertname: ConsiliumDeliveriesRefused
        eval_time: 10m
        exp_alerts: []

  - name: ConsiliumCardsFailing fires
    interval: 1m
    input_series:
      - series: 'consilium_cds_refused_tokens_total'
        values: 0+2x20
    alert_rule_test:
      - alertname: ConsiliumCardsFailing
        eval_time: 10m
        exp_alerts:
          - exp_labels: { severity: warning }
            exp_annotations:
              summary: "The EHR's CDS Hooks calls are failing, or its tokens are refused."
              action: "Run `consilium check`, and read the gateway's answer in the EHR's log."

  - name: ConsiliumCardsFailing stays quiet
    interval: 1m
    input_series:
      - series: 'consilium_cds_refused_tokens_total'
        values: 0 1x20
    alert_rule_test:
      - alertname: ConsiliumCardsFailing
        eval_time: 10m
        exp_alerts: []

  - name: ConsiliumCasesFailing fires
    interval: 1m
    input_series:
      - series: 'consilium_cases_failed_total{workflow="mortality", stage="consultation"}'
        values: 0+2x20
      - series: 'consilium_cases_received_total{workflow="mortality"}'
        values: 0+10x20
    alert_rule_test:
      - alertname: ConsiliumCasesFailing
        eval_time: 15m
        exp_alerts:
          - exp_labels: { severity: warning, workflow: mortality }
            exp_annotations:
              summary: 'Over 5% of mortality deliberations fail.'
              action: '`consilium show ID` gives the cause, with an id from the log. Mend it, then run `consilium retry --all`.'

  - name: ConsiliumCasesFailing stays quiet
    interval: 1m
    input_series:
      - series: 'consilium_cases_failed_total{workflow="mortality", stage="consultation"}'
        values: 0+2x20
      - series: 'consilium_cases_received_total{workflow="mortality"}'
        values: 0+100x20
    alert_rule_test:
      - alertname: ConsiliumCasesFailing
        eval_time: 15m
        exp_alerts: []

  - name: ConsiliumDeadLetters fires
    interval: 1m
    input_series:
      - series: 'consilium_dead_letters_total{topic="consilium.cases"}'
        values: 0 0 1x10
    alert_rule_test:
      - alertname: ConsiliumDeadLetters
        eval_time: 5m
        exp_alerts:
          - exp_labels: { severity: warning, topic: consilium.cases }
            exp_annotations:
              summary: 'Messages from consilium.cases were set aside.'
              action: 'Read their causes with `consilium dead-letter list`, mend the producer, and send them again.'

  - name: ConsiliumDeadLetters stays quiet
    interval: 1m
    input_series:
      - series: 'consilium_dead_letters_total{topic="consilium.cases"}'
        values: 3x10
    alert_rule_test:
      - alertname: ConsiliumDeadLetters
        eval_time: 5m
        exp_alerts: []

  - name: ConsiliumMllpRefusing fires
    interval: 1m
    input_series:
      - series: 'consilium_mllp_messages_total{outcome="refused"}'
        values: 0 0 1x20
    alert_rule_test:
      - alertname: ConsiliumMllpRefusing
        eval_time: 5m
        exp_alerts:
          - exp_labels: { severity: warning, outcome: refused }
            exp_annotations:
              summary: 'Messages over MLLP are refused.'
              action: "Read the cause in the sender's copy of the acknowledgment, or for failed ones in the service's log."

  - name: ConsiliumMllpRefusing stays quiet
    interval: 1m
    input_series:
      - series: 'consilium_mllp_messages_total{outcome="not_icu"}'
        values: 0+5x20
    alert_rule_test:
      - alertname: ConsiliumMllpRefusing
        eval_time: 5m
        exp_alerts: []

  - name: ConsiliumMllpTurningAway fires
    interval: 1m
    input_series:
      - series: 'consilium_mllp_dropped_connections_total{reason="tls"}'
        values: 0+1x20
    alert_rule_test:
      - alertname: ConsiliumMllpTurningAway
        eval_time: 15m
        exp_alerts:
          - exp_labels: { severity: warning, reason: tls }
            exp_annotations:
              summary: 'MLLP connections keep being closed: tls.'
              action: "The service's log names the sender. Check its certificate and framing, and mllp.maxConnections."

  - name: ConsiliumMllpTurningAway stays quiet
    interval: 1m
    input_series:
      - series: 'consilium_mllp_dropped_connections_total{reason="tls"}'
        values: 0 0 1x20
    alert_rule_test:
      - alertname: ConsiliumMllpTurningAway
        eval_time: 15m
        exp_alerts: []

  - name: ConsiliumMllpFindsNoIcu fires
    interval: 1m
    input_series:
      - series: 'consilium_mllp_messages_total{outcome="not_icu"}'
        values: 0+5x60
    alert_rule_test:
      - alertname: ConsiliumMllpFindsNoIcu
        eval_time: 45m
        exp_alerts:
          - exp_labels: { severity: warning }
            exp_annotations:
              summary: 'Messages come over MLLP, and none is for an ICU.'
              action: 'Look for an ICU among the wards of consilium_mllp_passed_over_total, and list it under icu in the mapping.'

  - name: ConsiliumMllpFindsNoIcu stays quiet
    interval: 1m
    input_series:
      - series: 'consilium_mllp_messages_total{outcome="not_icu"}'
        values: 0+5x60
      - series: 'consilium_mllp_messages_total{outcome="stored"}'
        values: 0+1x60
    alert_rule_test:
      - alertname: ConsiliumMllpFindsNoIcu
        eval_time: 45m
        exp_alerts: []

  - name: ConsiliumSchemaRegistryDown fires
    interval: 1m
    input_series:
      - series: 'consilium_schema_registry_requests_total{outcome="failed"}'
        values: 1+4x20
    alert_rule_test:
      - alertname: ConsiliumSchemaRegistryDown
        eval_time: 10m
        exp_alerts:
          - exp_labels: { severity: critical }
            exp_annotations:
              summary: 'The Schema Registry cannot be used, and messages wait for it.'
              action: 'Run `consilium check`. The messages are safe on their topic.'

  - name: ConsiliumSchemaRegistryDown stays quiet
    interval: 1m
    input_series:
      - series: 'consilium_schema_registry_requests_total{outcome="failed"}'
        values: 1 3 3x20
    alert_rule_test:
      - alertname: ConsiliumSchemaRegistryDown
        eval_time: 10m
        exp_alerts: []

  - name: ConsiliumModelOutage fires
    interval: 1m
    input_series:
      - series: 'consilium_llm_endpoint_failing{provider="default"}'
        values: 1x10
    alert_rule_test:
      - alertname: ConsiliumModelOutage
        eval_time: 7m
        exp_alerts:
          - exp_labels: { severity: critical, provider: default }
            exp_annotations:
              summary: 'The model provider default is not answering.'
              action: 'Run `consilium check`. Deliberations wait until llm.outageSeconds has passed, and then fail.'

  - name: ConsiliumModelOutage stays quiet
    interval: 1m
    input_series:
      - series: 'consilium_llm_endpoint_failing{provider="default"}'
        values: 1 1 1 0 1x10
    alert_rule_test:
      - alertname: ConsiliumModelOutage
        eval_time: 7m
        exp_alerts: []

  - name: ConsiliumModelRefusing fires
    interval: 1m
    input_series:
      - series: 'consilium_llm_failures_total{provider="default", cause="quota"}'
        values: 0 1x10
    alert_rule_test:
      - alertname: ConsiliumModelRefusing
        eval_time: 5m
        exp_alerts:
          - exp_labels: { severity: critical, provider: default, cause: quota }
            exp_annotations:
              summary: 'The model provider default cannot be used: quota.'
              action: 'Run `consilium check`, do what it says, then run `consilium retry --all`.'

  - name: ConsiliumModelRefusing stays quiet
    interval: 1m
    input_series:
      - series: 'consilium_llm_failures_total{provider="default", cause="budget"}'
        values: 0+1x10
    alert_rule_test:
      - alertname: ConsiliumModelRefusing
        eval_time: 5m
        exp_alerts: []

  - name: ConsiliumAnswersInvalid fires
    interval: 1m
    input_series:
      - series: 'consilium_llm_answers_total{model="m", role="doctor", attempt="first", outcome="invalid"}'
        values: 0+3x30
      - series: 'consilium_llm_answers_total{model="m", role="doctor", attempt="first", outcome="valid"}'
        values: 0+7x30
    alert_rule_test:
      - alertname: ConsiliumAnswersInvalid
        eval_time: 25m
        exp_alerts:
          - exp_labels: { severity: warning, model: m, role: doctor }
            exp_annotations:
              summary: 'Over 20% of first answers by m as doctor are refused.'
              action: '`consilium replay ID` shows why. Raise llm.maxOutputTokens if they are cut off, or use a stronger model.'

  - name: ConsiliumAnswersInvalid stays quiet
    interval: 1m
    input_series:
      - series: 'consilium_llm_answers_total{model="m", role="doctor", attempt="first", outcome="invalid"}'
        values: 0+1x30
      - series: 'consilium_llm_answers_total{model="m", role="doctor", attempt="first", outcome="valid"}'
        values: 0+9x30
    alert_rule_test:
      - alertname: ConsiliumAnswersInvalid
        eval_time: 25m
        exp_alerts: []

  - name: ConsiliumPromptsTruncated fires
    interval: 1m
    input_series:
      - series: 'consilium_llm_truncated_prompts_total{model="m"}'
        values: 0 1x10
    alert_rule_test:
      - alertname: ConsiliumPromptsTruncated
        eval_time: 5m
        exp_alerts:
          - exp_labels: { severity: warning, model: m }
            exp_annotations:
              summary: 'The server of m cuts prompts short.'
              action: "Enlarge the server's context, and state its size in llm.contextTokens."

  - name: ConsiliumPromptsTruncated stays quiet
    interval: 1m
    input_series:
      - series: 'consilium_llm_truncated_prompts_total{model="m"}'
        values: 0x10
    alert_rule_test:
      - alertname: ConsiliumPromptsTruncated
        eval_time: 5m
        exp_alerts: []

  - name: ConsiliumResponsesLost fires
    interval: 1m
    input_series:
      - series: 'consilium_llm_lost_responses_total{model="m"}'
        values: 0+1x20
    alert_rule_test:
      - alertname: ConsiliumResponsesLost
        eval_time: 10m
        exp_alerts:
          - exp_labels: { severity: warning, model: m }
            exp_annotations:
              summary: 'Responses of m are being lost, and may still be billed.'
              action: 'Raise llm.timeoutSeconds, and the idle timeout of any proxy in between.'

  - name: ConsiliumResponsesLost stays quiet
    interval: 1m
    input_series:
      - series: 'consilium_llm_lost_responses_total{model="m"}'
        values: 0 1x20
    alert_rule_test:
      - alertname: ConsiliumResponsesLost
        eval_time: 10m
        exp_alerts: []
