# Alerts are Prometheus rules. Grafana logs an error where this folder is missing.
apiVersion: 1
