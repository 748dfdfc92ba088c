groups:
  - name: arena
    rules:
      # A season that is paused, or has not begun, is never idle.
      - alert: ArenaSeasonStalled
        expr: arena_seasons{state="idle"} > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: A season of {{ or $labels.league "an unnamed league" }} has had no match in play for 15 minutes.
          description: "`arena status` says why each fixture waits."

      - alert: ArenaRefereeLagging
        expr: rate(arena_referee_stall_seconds_total[5m]) > 0.1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: The referee {{ $labels.instance }} stands still for over a tenth of the time.
          description: Bots get that time back, but play is slow. Give it a core of its own, or add a referee.

      - alert: ArenaFaultsSurging
        expr: |
          sum(increase(arena_faults_total[5m])) > 20
          and sum(rate(arena_faults_total[5m])) > 0.02 * sum(rate(arena_moves_total[5m]))
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Over 2% of moves are faults.
          description: If they are the timeouts of many bots, look at the network and the runners' load.

      - alert: ArenaRedisNotDurable
        expr: arena_store_durable == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: Redis may lose results.
          description: Set `appendonly yes` and `maxmemory-policy noeviction`.

      - alert: ArenaNoWorkers
        expr: arena_workers == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: No worker is running.
          description: No match will start, and no result be counted, until one is.

      - alert: ArenaNoRunnerSlots
        expr: arena_runner_slots == 0 and arena_bots_uploaded + arena_trials_waiting > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: No runner can play the uploaded bots.
          description: "`arena doctor` says why."

      - alert: ArenaPlayPaused
        expr: arena_referee_paused == 1
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: The referee {{ $labels.instance }} cannot write to Redis.
          description: Redis is down, full or read-only. `arena doctor` says which.

      # Without this, the alerts above would fall silent with the part that they watch.
      - alert: ArenaPartDown
        expr: up{job=~"arena-.+"} == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} gives no metrics."
          description: It is down or, if it is the dashboard, cannot read Redis.
