# No plugin is needed. Grafana logs an error where this folder is missing.
apiVersion: 1
