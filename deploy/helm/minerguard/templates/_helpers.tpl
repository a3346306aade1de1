{{- define "minerguard.name" -}}
{{- $name := contains "minerguard" .Release.Name | ternary .Release.Name (printf "%s-minerguard" .Release.Name) -}}
{{- $name | trunc 63 | trimSuffix "-" -}}
{{- end }}

{{- define "minerguard.selector" -}}
app.kubernetes.io/name: minerguard
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "minerguard.metadata" -}}
name: {{ include "minerguard.name" . }}
namespace: {{ .Release.Namespace | quote }}
labels:
  {{- include "minerguard.selector" . | nindent 2 }}
  app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
  app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end }}

{{- define "minerguard.secretName" -}}
{{- .Values.existingSecret | default (include "minerguard.name" .) | quote -}}
{{- end }}

{{- define "minerguard.config" -}}
listen = "{{ .Values.address }}:{{ .Values.port }}"
action = "{{ .Values.action }}"
allow-list = "allow.txt"
fleet-list = "fleet-sites.txt"
tls-certificate = "/run/minerguard/tls.crt"
tls-key = "/run/minerguard/tls.key"
token-file = "/run/minerguard/token"
{{ .Values.config }}
{{- end }}

{{- /* It is made once, and remembered, so that the Secret and its checksum agree. */ -}}
{{- define "minerguard.secretData" -}}
{{- if not .Values.secretData -}}
  {{- $data := (lookup "v1" "Secret" .Release.Namespace (include "minerguard.name" .)).data -}}
  {{- if not $data -}}
    {{- $authority := genCA "minerguard-ca" 3650 -}}
    {{- $server := genSignedCert "minerguard" nil (list "minerguard") 3650 $authority -}}
    {{- $data = dict "ca.crt" (b64enc $authority.Cert) "tls.crt" (b64enc $server.Cert) "tls.key" (b64enc $server.Key) "token" (randAlphaNum 48 | b64enc) -}}
  {{- end -}}
  {{- $_ := set .Values "secretData" $data -}}
{{- end -}}
{{- toYaml .Values.secretData -}}
{{- end }}
