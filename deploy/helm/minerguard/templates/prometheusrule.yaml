{{- if .Values.prometheusRule.enabled }}
{{- $installed := "file:///usr/share/doc/minerguard/docs/runbooks.md" }}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  {{- include "minerguard.metadata" . | nindent 2 }}
    {{- with .Values.prometheusRule.labels }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
spec:
  {{- .Files.Get "rules.yml" | replace $installed (.Values.prometheusRule.runbookUrl | default $installed) | nindent 2 }}
{{- end }}
