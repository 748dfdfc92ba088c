# An arena on one server. Run ./setup first. The guide is docs/deploying.md.
name: arena

x-confined: &confined
  restart: unless-stopped
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  logging: {driver: local}

x-part: &part
  <<: *confined
  image: pinochle-arena
  pull_policy: never  # It is built here. Whatever has that name elsewhere is not ours.
  init: true
  env_file: [{path: arena.env, required: false}]
  networks: [store]
  depends_on: &needs-redis
    redis: {condition: service_healthy}

x-store: &store
  ARENA_REDIS_URL: redis://:${REDIS_PASSWORD:?run ./setup first}@redis:6379
  ARENA_UPLOADS: /uploads

# Clients in here take a short way to each referee, and trust its certificate itself.
x-client: &client
  ARENA_URL: grpcs://referee-1:50051,grpcs://referee-2:50052
  ARENA_TLS_NAME: ${PUBLIC_HOST:?run ./setup first}
  ARENA_TLS_CA: /run/secrets/cert

x-certificate: &certificate
  ARENA_TLS_CERT: /run/secrets/cert
  ARENA_TLS_KEY: /run/secrets/key

x-referee: &referee
  <<: *part
  command: [python, -m, referee]
  networks: [store, default]
  secrets: [cert, key]
  volumes: ["uploads:/uploads"]
  # Referees stop first, and finish their deals while the bots are still there.
  stop_grace_period: 35s
  depends_on:
    <<: *needs-redis
    runner: {condition: service_started}
    random: &sample-started {condition: service_started, required: false}
    greedy: *sample-started
    counter: *sample-started
    search: *sample-started

x-sample: &sample
  <<: *part
  profiles: [samples]
  environment: {<<: [*store, *client]}
  secrets: [cert]
  stop_grace_period: 1s

services:
  redis:
    <<: *confined
    image: redis:7.4
    user: redis
    command:
      - redis-server
      - --port
      - "6379"
      - --bind
      - 0.0.0.0
      - --requirepass
      - ${REDIS_PASSWORD:?run ./setup first}
      - --dir
      - /data
      - --appendonly
      - "yes"
      - --aof-load-truncated
      - "no"
      - --appendfsync
      - always
      - --save
      - ""
      - --maxmemory-policy
      - noeviction
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?run ./setup first}
    healthcheck:
      test: [CMD-SHELL, "redis-cli -p 6379 ping | grep -q PONG"]
      interval: 5s
      start_period: 10m
    networks: [store]
    volumes: ["redis:/data"]
    stop_grace_period: 30s

  # Not replicas: bots connect to every referee, so each needs an address of its own.
  referee-1:
    <<: *referee
    environment:
      <<: [*store, *certificate]
      ARENA_HOST: 0.0.0.0
      ARENA_PORT: "50051"
      ARENA_METRICS_PORT: "9461"
      ARENA_ADVERTISE: ${PUBLIC_HOST}:50051
    ports: ["${BIND:-127.0.0.1}:50051:50051"]

  referee-2:
    <<: *referee
    environment:
      <<: [*store, *certificate]
      ARENA_HOST: 0.0.0.0
      ARENA_PORT: "50052"
      ARENA_METRICS_PORT: "9462"
      ARENA_ADVERTISE: ${PUBLIC_HOST}:50052
    ports: ["${BIND:-127.0.0.1}:50052:50052"]

  # Each starts a second process, of low priority, for the slow queue.
  worker:
    <<: *part
    command: [python, -m, workers]
    environment: *store
    deploy: {replicas: 2}

  runner:
    <<: *part
    command: [python, -m, workers.runner]
    environment:
      <<: [*store, *client]
      ARENA_RUNNER_SLOTS: ${RUNNER_SLOTS:-2}
      XDG_CACHE_HOME: /cache
    secrets: [cert]
    volumes: ["uploads:/uploads:ro", "cache:/cache"]
    # Docker's defaults forbid the user namespaces and the fresh /proc that a sandbox is made of.
    # It needs no capability, no device and no root.
    security_opt:
      - no-new-privileges:true
      - seccomp=unconfined
      - apparmor=unconfined
      - systempaths=unconfined
    mem_limit: ${RUNNER_MEMORY:-6g}
    memswap_limit: ${RUNNER_MEMORY:-6g}
    stop_grace_period: 35s

  dashboard:
    <<: *part
    build: {context: .., dockerfile: deploy/Dockerfile}
    command: [python, -m, arena.dashboard]
    environment:
      <<: *store
      ARENA_HOST: 0.0.0.0
      ARENA_HTTP_PORT: "8080"
    networks: [store, default]
    volumes: ["uploads:/uploads"]
    ports: ["127.0.0.1:8080:8080"]  # It speaks plain HTTP, and its sign-in takes tokens.

  random: {<<: *sample, command: [python, -m, arena.stack.sample, random]}
  greedy: {<<: *sample, command: [python, -m, arena.stack.sample, greedy]}
  counter: {<<: *sample, command: [python, -m, arena.stack.sample, counter]}
  search: {<<: *sample, command: [python, -m, arena.stack.sample, search]}

  backups:
    <<: *part
    command: [sh, -c, "while :; do arena-backup /backups ${BACKUP_DAYS:-14} && sleep 86400 || sleep 60; done"]
    environment: *store
    volumes: ["uploads:/uploads:ro", "backups:/backups"]

  # The `arena` command: docker compose run --rm arena doctor
  arena:
    <<: *part
    profiles: [command]
    restart: "no"
    entrypoint: [arena]
    command: [--help]
    environment:
      <<: [*store, *client, *certificate]
      ARENA_TOKEN: ${ARENA_TOKEN:-}
      XDG_CACHE_HOME: /tmp
    networks: [store, default]
    secrets: [cert, key]
    volumes: ["uploads:/uploads", "backups:/backups"]

  prometheus:
    <<: *confined
    image: prom/prometheus:v3.5.0
    entrypoint: [prometheus]
    command:
      - --config.file=/etc/prometheus/prometheus.yml
      - --storage.tsdb.path=/prometheus
      - --storage.tsdb.retention.time=30d
      - --web.listen-address=0.0.0.0:9090
    volumes: ["./prometheus:/etc/prometheus:ro", "prometheus:/prometheus"]
    ports: ["127.0.0.1:9090:9090"]

  grafana:
    <<: *confined
    image: grafana/grafana:12.1.0
    environment:
      GF_SECURITY_ADMIN_PASSWORD: ${GRAFANA_PASSWORD:?run ./setup first}
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/arena.json
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_PLUGINS_PREINSTALL_DISABLED: "true"
    volumes:
      - ./grafana/datasources.yml:/etc/grafana/provisioning/datasources/arena.yml:ro
      - ./grafana/dashboards.yml:/etc/grafana/provisioning/dashboards/arena.yml:ro
      - ./grafana/dashboards:/etc/grafana/dashboards:ro
      - grafana:/var/lib/grafana
    ports: ["127.0.0.1:3000:3000"]

networks:
  store: {internal: true}  # No way in from outside, and no way out.

secrets:
  cert: {file: tls/cert.pem}
  key: {file: tls/key.pem}

volumes:
  redis:
  uploads:
  backups:
  cache:
  prometheus:
  grafana:
