apiVersion: 1
providers:
  - name: Pinochle Arena
    type: file
    options:
      path: /etc/grafana/dashboards
