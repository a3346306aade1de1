# promtool test rules rules.test.yml
rule_files: [rules.yml]
evaluation_interval: 1m
tests:
  - name: a miner alerts with its site, and a suspect or an allowed one does not
    interval: 1m
    input_series:
      - series: minerguard_renderers{instance="a", browser="chromium", state="mining"}
        values: 0x2 1x5
      - series: minerguard_site_miners{instance="a", site="https://m.test", basis="behaviour"}
        values: _ _ _ 1x5
      - series: minerguard_renderers{instance="b", browser="chromium", state="suspect"}
        values: 1x8
      - series: minerguard_renderers{instance="b", browser="chromium", state="allowed"}
        values: 1x8
    alert_rule_test:
      - eval_time: 2m
        alertname: MinerguardMiner
      - eval_time: 4m
        alertname: MinerguardMiner
        exp_alerts:
          - exp_labels: {severity: warning, instance: a}
            exp_annotations:
              summary: "A browser tab on a is mining, or just was. Site: https://m[.]test"
              runbook_url: file:///usr/share/doc/minerguard/docs/runbooks.md#minerguardminer

  - name: a miner that was killed between two scrapes alerts for a while
    interval: 1m
    input_series:
      - series: minerguard_detections_total{instance="a", basis="behaviour"}
        values: 4x2 5x30
    alert_rule_test:
      - eval_time: 2m
        alertname: MinerguardMiner
      - eval_time: 3m
        alertname: MinerguardMiner
        exp_alerts:
          - exp_labels: {severity: warning, instance: a}
            exp_annotations:
              summary: "A browser tab on a is mining, or just was."
              runbook_url: file:///usr/share/doc/minerguard/docs/runbooks.md#minerguardminer
      - eval_time: 20m
        alertname: MinerguardMiner

  - name: a site counts each host once, also after its series has gone, and only where it is verified
    interval: 1m
    input_series:
      - series: minerguard_site_miners{instance="a", site="https://m.test", basis="behaviour"}
        values: 1 stale
      - series: minerguard_site_miners{instance="a", site="https://m.test", basis="fleet_list"}
        values: 1x60
      - series: minerguard_site_miners{instance="b", site="https://m.test", basis="behaviour"}
        values: 1 stale
      - series: minerguard_site_miners{instance="c", site="https://m.test", basis="unverified"}
        values: 1x60
      - series: minerguard_site_miners{instance="d", site="https://m.test", basis="fleet_list"}
        values: _x40 0x20
    alert_rule_test:
      - eval_time: 30m
        alertname: MinerguardSiteOnManyHosts
      - eval_time: 50m
        alertname: MinerguardSiteOnManyHosts
        exp_alerts:
          - exp_labels: {severity: critical, site: "https://m.test"}
            exp_annotations:
              summary: "https://m[.]test has mined on 3 hosts within a day."
              runbook_url: file:///usr/share/doc/minerguard/docs/runbooks.md#minerguardsiteonmanyhosts

  - name: a failed action alerts, and one that works does not
    interval: 1m
    input_series:
      - series: minerguard_actions_total{instance="a", outcome="action_failed"}
        values: 0x2 1x5
      - series: minerguard_actions_total{instance="b", outcome="throttled"}
        values: 0+1x8
    alert_rule_test:
      - eval_time: 2m
        alertname: MinerguardActionFailed
      - eval_time: 4m
        alertname: MinerguardActionFailed
        exp_alerts:
          - exp_labels: {severity: warning, instance: a, outcome: action_failed}
            exp_annotations:
              summary: "An action on a miner failed on a."
              runbook_url: file:///usr/share/doc/minerguard/docs/runbooks.md#minerguardactionfailed

  - name: a sensor that stays blind alerts
    interval: 1m
    input_series:
      - series: minerguard_ready{instance="a"}
        values: 0x10
      - series: minerguard_ready{instance="b"}
        values: 1x4 0 1x4
    alert_rule_test:
      - eval_time: 4m
        alertname: MinerguardSensorBlind
      - eval_time: 6m
        alertname: MinerguardSensorBlind
        exp_alerts:
          - exp_labels: {severity: critical, instance: a}
            exp_annotations:
              summary: "The sensor on a runs, but cannot detect."
              runbook_url: file:///usr/share/doc/minerguard/docs/runbooks.md#minerguardsensorblind

  - name: a sensor that stays down alerts, and no other exporter does
    interval: 1m
    input_series:
      - series: up{job="minerguard", instance="a"}
        values: 0x15
      - series: up{job="node", instance="a"}
        values: 0x15
    alert_rule_test:
      - eval_time: 9m
        alertname: MinerguardSensorDown
      - eval_time: 11m
        alertname: MinerguardSensorDown
        exp_alerts:
          - exp_labels: {severity: warning, instance: a, job: minerguard}
            exp_annotations:
              summary: "The sensor on a cannot be scraped."
              runbook_url: file:///usr/share/doc/minerguard/docs/runbooks.md#minerguardsensordown

  - name: a fleet that has vanished alerts
    interval: 1m
    input_series:
      - series: up{job="minerguard", instance="a"}
        values: 1x5 stale
    alert_rule_test:
      - eval_time: 14m
        alertname: MinerguardNoSensors
      - eval_time: 17m
        alertname: MinerguardNoSensors
        exp_alerts:
          - exp_labels: {severity: critical, job: minerguard}
            exp_annotations:
              summary: "Prometheus has no target in the job minerguard."
              runbook_url: file:///usr/share/doc/minerguard/docs/runbooks.md#minerguardnosensors

  - name: lasting losses alert, and one loss or a rescan does not
    interval: 1m
    input_series:
      - series: minerguard_lost_total{instance="a", kind="sample"}
        values: 0+10x30
      - series: minerguard_lost_total{instance="b", kind="sample"}
        values: 0x8 500x22
      - series: minerguard_lost_total{instance="c", kind="process"}
        values: 0+10x30
    alert_rule_test:
      - eval_time: 10m
        alertname: MinerguardLosingSamples
      - eval_time: 17m
        alertname: MinerguardLosingSamples
        exp_alerts:
          - exp_labels: {severity: warning, instance: a}
            exp_annotations:
              summary: "The sensor on a keeps losing samples."
              runbook_url: file:///usr/share/doc/minerguard/docs/runbooks.md#minerguardlosingsamples

  - name: a rejected config alerts, and a missing PMU does not
    interval: 1m
    input_series:
      - series: minerguard_config_last_reload_successful{instance="a"}
        values: 0x10
      - series: minerguard_source_up{instance="b", source="hardware_counters"}
        values: 0x10
    alert_rule_test:
      - eval_time: 6m
        alertname: MinerguardFileUnusable
        exp_alerts:
          - exp_labels: {severity: warning, instance: a, source: config}
            exp_annotations:
              summary: "The sensor on a cannot use its config."
              runbook_url: file:///usr/share/doc/minerguard/docs/runbooks.md#minerguardfileunusable
