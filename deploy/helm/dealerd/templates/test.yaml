{{- $name := include "dealerd.name" . }}
apiVersion: v1
kind: Pod
metadata:
  name: {{ $name }}-test
  labels: {{- include "dealerd.labels" (list . "test") | nindent 4 }}
  annotations:
    helm.sh/hook: test
    helm.sh/hook-delete-policy: before-hook-creation
spec:
  {{- include "dealerd.pod" (list . 10001) | nindent 2 }}
  restartPolicy: Never
  containers:
    - name: bots
      {{- include "dealerd.image" . | nindent 6 }}
      {{- include "dealerd.container" . | nindent 6 }}
      args:
        - bots
        - --hands=3
        - --timeout=120
        - --signing-key=/keys/token_signing_key
        {{- if .Values.tls.secretName }}
        - --address={{ $name }}-table:50051
        - --tls-ca=/tls/ca.crt
        - --tls-cert=/tls/tls.crt
        - --tls-key=/tls/tls.key
        - --tls-server-name={{ .Values.tls.serverName }}
        {{- else }}
        - --address={{ $name }}:50051
        - --plaintext
        {{- end }}
      resources: {{ toJson .Values.defaults.resources }}
      volumeMounts:
        - { name: keys, mountPath: /keys, readOnly: true }
        {{- if .Values.tls.secretName }}
        - { name: tls, mountPath: /tls, readOnly: true }
        {{- end }}
  volumes:
    - name: keys
      secret:
        secretName: {{ include "dealerd.keysSecret" . }}
        items: [{ key: token_signing_key, path: token_signing_key }]
    {{- with .Values.tls.secretName }}
    - { name: tls, secret: { secretName: {{ . }} } }
    {{- end }}
