global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files:
  - alerts.yml

scrape_configs:
  # One dashboard is enough, since all of them report the same store.
  - job_name: arena-dashboard
    static_configs:
      - targets: ["dashboard:8080"]

  - job_name: arena-referee
    static_configs:
      - targets: ["referee-1:9461", "referee-2:9462"]
