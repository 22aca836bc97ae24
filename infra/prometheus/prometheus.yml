global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files:
  - alerts.yml
  - drift.yml
  - feed.yml
  - feed-history.yml

scrape_configs:
  # Dashboards and alerts select on this job name.
  - job_name: consilium
    # Docker's DNS gives one address for each replica of a service.
    dns_sd_configs:
      - names:
          [
            gateway,
            intake,
            evidence,
            routing,
            consultation,
            consensus,
            fusion,
            diagnosis,
            board,
            mllp,
            webhook,
            fhir,
            demo,
          ]
        type: A
        port: 8080
        refresh_interval: 15s
    relabel_configs:
      - source_labels: [__meta_dns_name]
        target_label: service
