# Example alerts on slurm-tailor's metrics, for `rule_files` in prometheus.yml.
groups:
  - name: slurm-tailor
    rules:
      - alert: TailorPolicyNotInForce
        expr: tailor_policy_current == 0
        for: 5m
        annotations:
          summary: The policy on disk is not the one in force. Run tailor doctor.
      - alert: TailorMetricsStale
        expr: time() - node_textfile_mtime_seconds{file=~".*tailor.prom"} > 300
        annotations:
          summary: The plugin has stopped writing its metrics. Is it loaded, and has it a policy?
      - alert: TailorClusterFileStale
        expr: tailor_cluster_age_seconds > 600
        for: 5m
        annotations:
          summary: The cluster file is not being refreshed. See slurmctld's log.
      - alert: TailorPassesInDoubt
        expr: increase(tailor_unknown_total[1h]) > 10
        annotations:
          summary: Jobs pass the rule {{ $labels.rule }} because something is unknown.
      - alert: TailorRuleFellSilent
        expr: >
          sum by (rule) (increase(tailor_findings_total[1d])) == 0
          and sum by (rule) (increase(tailor_findings_total[7d])) > 100
        annotations:
          summary: The rule {{ $labels.rule }} used to act, and has not for a day.
      - alert: TailorLogLosesLines
        expr: increase(tailor_log_dropped_total[15m]) > 0
        annotations:
          summary: The decision log is losing lines. Its disk is full or slow.
