image:
  # Where you have pushed the image. It must be given.
  repository: ""
  # The chart's appVersion, unless given.
  tag: ""
  pullSecrets: []

# none, throttle or kill. A throttle needs the host's cgroups, and so a privileged pod.
action: none
# More lines of config.toml.
config: ""
# Origins that may mine, and those from `minerguard fleet-sites`, one on a line. A change to
# either restarts nothing.
allowList: ""
fleetList: ""

# Use "[::]" where pods have IPv6 addresses.
address: 0.0.0.0
port: 9747
# A Secret with token, tls.key, ca.crt, and a tls.crt for the name "minerguard". Without one, the
# chart makes its own and keeps it across upgrades, which `helm template` cannot do.
existingSecret: ""

podMonitor:
  enabled: true
  interval: 30s
  # Those by which your Prometheus selects it.
  labels: {}
prometheusRule:
  enabled: true
  labels: {}
  # Where you have published runbooks.md.
  runbookUrl: ""

resources:
  requests: {cpu: 5m, memory: 32Mi}
  limits: {memory: 256Mi}
nodeSelector:
  kubernetes.io/os: linux
  kubernetes.io/arch: amd64
tolerations:
  - operator: Exists
priorityClassName: ""
