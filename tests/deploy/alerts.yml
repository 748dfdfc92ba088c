# For `promtool test rules`. Each alert has series that must fire it, and near ones that must not.
rule_files: [../../deploy/prometheus/alerts.yml]
evaluation_interval: 1m

tests:
  - name: a season stalls, unless it is paused, is yet to begin, or plays now and then
    interval: 1m
    input_series:
      - {series: 'arena_seasons{league="main",state="idle"}', values: 1x20 0x5}
      - {series: 'arena_seasons{state="idle"}', values: 2x20 0x5}
      - {series: 'arena_seasons{league="slow",state="idle"}', values: 1x9 0 1x15}
      - {series: 'arena_seasons{league="resting",state="idle"}', values: 0x25}
      - {series: 'arena_seasons{league="resting",state="paused"}', values: 1x25}
      - {series: 'arena_seasons{league="resting",state="scheduled"}', values: 1x25}
      - {series: 'arena_seasons{league="resting",state="playing"}', values: 1x25}
    alert_rule_test:
      - {alertname: ArenaSeasonStalled, eval_time: 14m}
      - alertname: ArenaSeasonStalled
        eval_time: 16m
        exp_alerts:
          - exp_labels: {severity: warning, league: main, state: idle}
            exp_annotations:
              summary: A season of main has had no match in play for 15 minutes.
              description: "`arena status` says why each fixture waits."
          - exp_labels: {severity: warning, state: idle}
            exp_annotations:
              summary: A season of an unnamed league has had no match in play for 15 minutes.
              description: "`arena status` says why each fixture waits."
      - {alertname: ArenaSeasonStalled, eval_time: 22m}

  - name: a referee lags, but not for a little or for one hiccup
    interval: 1m
    input_series:
      - {series: 'arena_referee_stall_seconds_total{instance="slow"}', values: 0+12x15}
      - {series: 'arena_referee_stall_seconds_total{instance="busy"}', values: 0+3x15}
      - {series: 'arena_referee_stall_seconds_total{instance="hiccup"}', values: 0x6 40x8}
    promql_expr_test:
      - expr: ALERTS{alertstate="firing"}
        eval_time: 11m
        exp_samples:
          - labels: 'ALERTS{alertname="ArenaRefereeLagging",alertstate="firing",instance="slow",severity="warning"}'
            value: 1

  - name: faults surge over all referees and kinds
    interval: 1m
    input_series:
      - {series: 'arena_moves_total{instance="a"}', values: 0+500x15}
      - {series: 'arena_moves_total{instance="b"}', values: 0+500x15}
      - {series: 'arena_faults_total{instance="a",kind="timeout"}', values: 0+15x15}
      - {series: 'arena_faults_total{instance="b",kind="illegal"}', values: 0+15x15}
    promql_expr_test:
      - expr: ALERTS{alertstate="firing"}
        eval_time: 12m
        exp_samples:
          - {labels: 'ALERTS{alertname="ArenaFaultsSurging",alertstate="firing",severity="warning"}', value: 1}

  - name: many faults among very many moves are no surge
    interval: 1m
    input_series:
      - {series: arena_moves_total, values: 0+100000x15}
      - {series: 'arena_faults_total{kind="timeout"}', values: 0+100x15}
    promql_expr_test:
      - {expr: ALERTS, eval_time: 12m}

  - name: one clumsy bot in a quiet arena is no surge
    interval: 1m
    input_series:
      - {series: arena_moves_total, values: 0+10x15}
      - {series: 'arena_faults_total{kind="illegal"}', values: 0+3x15}
    promql_expr_test:
      - {expr: ALERTS, eval_time: 12m}

  - name: parts fail, and a restart is not a failure
    interval: 1m
    input_series:
      - {series: arena_store_durable, values: 1 0 1 1 1 0x10}
      - {series: arena_workers, values: 2 0 2 2 2 0x10}
      - {series: arena_referee_paused, values: 0 1 0 0 0 1x10}
      - {series: 'up{job="arena-dashboard"}', values: 1 0 1 1 1 0x10}
      - {series: 'up{job="other"}', values: 0x15}
      - {series: arena_runner_slots, values: 0x15}
      - {series: arena_bots_uploaded, values: 0x6 1x8}
      - {series: arena_trials_waiting, values: 0x15}
    promql_expr_test:
      - {expr: 'ALERTS{alertstate="firing"}', eval_time: 1m}
      - {expr: ALERTS, eval_time: 4m}
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 13m
        exp_samples:
          - {labels: '{alertname="ArenaRedisNotDurable"}', value: 1}
          - {labels: '{alertname="ArenaNoWorkers"}', value: 1}
          - {labels: '{alertname="ArenaPlayPaused"}', value: 1}
          - {labels: '{alertname="ArenaPartDown"}', value: 1}
          - {labels: '{alertname="ArenaNoRunnerSlots"}', value: 1}
