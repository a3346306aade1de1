apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "minerguard.metadata" . | nindent 2 }}
data:
  config.toml: {{ include "minerguard.config" . | toJson }}
  allow.txt: {{ toJson .Values.allowList }}
  fleet-sites.txt: {{ toJson .Values.fleetList }}
