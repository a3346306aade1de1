# Scrape the sensors as the job "minerguard", with an `instance` that names the host.
groups:
  - name: minerguard-alerts
    rules:
      # The later terms catch a miner that was killed between two scrapes. Brackets keep a chat
      # program from making the site a link.
      - alert: MinerguardMiner
        expr: |
          sum without (browser, state) (minerguard_renderers{state="mining"}) > 0
            or sum without (basis) (increase(minerguard_detections_total[15m])) > 0
            or count without (site, basis) (minerguard_site_miners)
        labels:
          severity: warning
        annotations:
          summary: >-
            A browser tab on {{ $labels.instance }} is mining, or just was.
            {{- range printf "count by (site) (minerguard_site_miners{instance=%q})" $labels.instance | query | sortByLabel "site" }}
            Site: {{ .Labels.site | reReplaceAll "[.]" "[.]" }}{{ end }}
          runbook_url: file:///usr/share/doc/minerguard/docs/runbooks.md#minerguardminer

      - alert: MinerguardSiteOnManyHosts
        expr: |
          count by (site) (
            count by (site, instance) (last_over_time(minerguard_site_miners{basis!="unverified"}[1d]))
          ) >= 3
        labels:
          severity: critical
        annotations:
          summary: '{{ $labels.site | reReplaceAll "[.]" "[.]" }} has mined on {{ $value }} hosts within a day.'
          runbook_url: file:///usr/share/doc/minerguard/docs/runbooks.md#minerguardsiteonmanyhosts

      - alert: MinerguardActionFailed
        expr: increase(minerguard_actions_total{outcome="action_failed"}[15m]) > 0
        labels:
          severity: warning
        annotations:
          summary: An action on a miner failed on {{ $labels.instance }}.
          runbook_url: file:///usr/share/doc/minerguard/docs/runbooks.md#minerguardactionfailed

      - alert: MinerguardSensorBlind
        expr: minerguard_ready == 0
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: The sensor on {{ $labels.instance }} runs, but cannot detect.
          runbook_url: file:///usr/share/doc/minerguard/docs/runbooks.md#minerguardsensorblind

      - alert: MinerguardSensorDown
        expr: up{job="minerguard"} == 0
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: The sensor on {{ $labels.instance }} cannot be scraped.
          runbook_url: file:///usr/share/doc/minerguard/docs/runbooks.md#minerguardsensordown

      - alert: MinerguardNoSensors
        expr: absent(up{job="minerguard"})
        for: 10m
        labels:
          severity: critical
        annotations:
          summary: Prometheus has no target in the job minerguard.
          runbook_url: file:///usr/share/doc/minerguard/docs/runbooks.md#minerguardnosensors

      - alert: MinerguardLosingSamples
        expr: sum without (kind) (increase(minerguard_lost_total{kind=~"sample|window"}[10m])) > 0
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: The sensor on {{ $labels.instance }} keeps losing samples.
          runbook_url: file:///usr/share/doc/minerguard/docs/runbooks.md#minerguardlosingsamples

      - alert: MinerguardFileUnusable
        expr: |
          minerguard_source_up{source=~"store|allow_list|fleet_list"} == 0
            or label_replace(minerguard_config_last_reload_successful == 0, "source", "config", "", "")
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: The sensor on {{ $labels.instance }} cannot use its {{ $labels.source }}.
          runbook_url: file:///usr/share/doc/minerguard/docs/runbooks.md#minerguardfileunusable

  # The dashboard's graphs read these, so their cost does not grow with the fleet.
  - name: minerguard-totals
    rules:
      - record: job:minerguard_targets:count
        expr: count by (job) (up{job="minerguard"})
      - record: job:minerguard_ready:sum
        expr: sum by (job) (minerguard_ready)
      - record: job_state:minerguard_renderers:sum
        expr: sum by (job, state) (minerguard_renderers)
      - record: job:minerguard_stolen_cpu_seconds:rate5m
        expr: sum by (job) (rate(minerguard_stolen_cpu_seconds_total[5m]))
      - record: job_outcome:minerguard_actions:rate5m
        expr: sum by (job, outcome) (rate(minerguard_actions_total[5m]))
      - record: job_kind:minerguard_lost:rate5m
        expr: sum by (job, kind) (rate(minerguard_lost_total[5m]))
      - record: job:minerguard_process_cpu_seconds:avg_rate5m
        expr: avg by (job) (sum by (job, instance) (rate(minerguard_process_cpu_seconds_total[5m])))
      - record: job:minerguard_process_cpu_seconds:max_rate5m
        expr: max by (job) (sum by (job, instance) (rate(minerguard_process_cpu_seconds_total[5m])))
      - record: job:minerguard_process_resident_memory_bytes:avg
        expr: avg by (job) (sum by (job, instance) (minerguard_process_resident_memory_bytes))
      - record: job:minerguard_process_resident_memory_bytes:max
        expr: max by (job) (sum by (job, instance) (minerguard_process_resident_memory_bytes))
