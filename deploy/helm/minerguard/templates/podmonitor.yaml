{{- if .Values.podMonitor.enabled }}
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  {{- include "minerguard.metadata" . | nindent 2 }}
    {{- with .Values.podMonitor.labels }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
spec:
  selector:
    matchLabels:
      {{- include "minerguard.selector" . | nindent 6 }}
  podMetricsEndpoints:
    - port: metrics
      interval: {{ .Values.podMonitor.interval | quote }}
      scheme: https
      tlsConfig:
        serverName: minerguard
        ca:
          secret: {name: {{ include "minerguard.secretName" . }}, key: ca.crt}
      authorization:
        credentials: {name: {{ include "minerguard.secretName" . }}, key: token}
      # The rules know the job by this name, and count hosts by `instance`.
      relabelings:
        - {action: replace, targetLabel: job, replacement: minerguard}
        - {action: replace, targetLabel: instance, sourceLabels: [__meta_kubernetes_pod_node_name]}
{{- end }}
