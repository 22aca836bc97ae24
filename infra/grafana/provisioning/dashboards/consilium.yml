apiVersion: 1
providers:
  - name: consilium
    folder: Consilium
    type: file
    options:
      path: /etc/grafana/dashboards
