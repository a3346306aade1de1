{{- if not .Values.existingSecret }}
apiVersion: v1
kind: Secret
metadata:
  {{- include "minerguard.metadata" . | nindent 2 }}
data:
  {{- include "minerguard.secretData" . | nindent 2 }}
{{- end }}
