{{- $holds := eq .Values.action "throttle" -}}
apiVersion: apps/v1
kind: DaemonSet
metadata:
  {{- include "minerguard.metadata" . | nindent 2 }}
spec:
  selector:
    matchLabels:
      {{- include "minerguard.selector" . | nindent 6 }}
  updateStrategy:
    rollingUpdate:
      maxUnavailable: 10%
  template:
    metadata:
      labels:
        {{- include "minerguard.selector" . | nindent 8 }}
      annotations:
        checksum/config: {{ include "minerguard.config" . | sha256sum | quote }}
        {{- if not .Values.existingSecret }}
        checksum/secret: {{ include "minerguard.secretData" . | sha256sum | quote }}
        {{- end }}
    spec:
      hostPID: true
      automountServiceAccountToken: false
      enableServiceLinks: false
      priorityClassName: {{ .Values.priorityClassName | quote }}
      imagePullSecrets: {{ toJson .Values.image.pullSecrets }}
      nodeSelector: {{ toJson .Values.nodeSelector }}
      tolerations: {{ toJson .Values.tolerations }}
      containers:
        - name: minerguard
          image: "{{ required "set image.repository to where you have pushed the image" .Values.image.repository }}:{{ .Values.image.tag | default .Chart.AppVersion }}"
          ports:
            - {name: metrics, containerPort: {{ .Values.port }}}
          livenessProbe:
            httpGet: {path: /healthz, port: metrics, scheme: HTTPS}
            periodSeconds: 30
            timeoutSeconds: 10
          readinessProbe:
            httpGet: {path: /readyz, port: metrics, scheme: HTTPS}
            periodSeconds: 30
            timeoutSeconds: 10
          resources: {{ toJson .Values.resources }}
          terminationMessagePolicy: FallbackToLogsOnError
          securityContext:
            runAsUser: 0
            readOnlyRootFilesystem: true
            {{- if $holds }}
            # Only a privileged container gets the host's cgroup namespace.
            privileged: true
            {{- else }}
            capabilities:
              drop: [ALL]
              add: [SYS_ADMIN, SYS_PTRACE, DAC_OVERRIDE{{ if eq .Values.action "kill" }}, KILL{{ end }}]
            seccompProfile: {type: RuntimeDefault}
            # The runtimes' own profiles forbid reading a process outside the container.
            appArmorProfile: {type: Unconfined}
            seLinuxOptions: {type: spc_t}
            {{- end }}
          volumeMounts:
            - {name: config, mountPath: /etc/minerguard, readOnly: true}
            - {name: secret, mountPath: /run/minerguard, readOnly: true}
            - {name: state, mountPath: /var/lib/minerguard}
            - {name: pods, mountPath: /var/log/pods, readOnly: true}
            {{- if $holds }}
            - {name: cgroups, mountPath: /sys/fs/cgroup}
            {{- end }}
      volumes:
        - name: config
          configMap: {name: {{ include "minerguard.name" . }}}
        - name: secret
          secret: {secretName: {{ include "minerguard.secretName" . }}, defaultMode: 256}
        - name: state
          hostPath: {path: /var/lib/minerguard, type: DirectoryOrCreate}
        # The names of its folders say which pod has which UID.
        - name: pods
          hostPath: {path: /var/log/pods, type: DirectoryOrCreate}
        {{- if $holds }}
        - name: cgroups
          hostPath: {path: /sys/fs/cgroup, type: Directory}
        {{- end }}
