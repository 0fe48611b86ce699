{{- define "dealerd.name" -}}
{{- ternary .Release.Name (printf "%s-dealerd" .Release.Name) (contains "dealerd" .Release.Name) | trunc 40 | trimSuffix "-" -}}
{{- end }}

{{/* These two take (list $ COMPONENT). */}}
{{- define "dealerd.selector" -}}
app.kubernetes.io/name: dealerd
app.kubernetes.io/instance: {{ (first .).Release.Name }}
app.kubernetes.io/component: {{ last . }}
{{- end }}

{{- define "dealerd.labels" -}}
{{ include "dealerd.selector" . }}
app.kubernetes.io/version: {{ (first .).Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ (first .).Release.Service }}
{{- end }}

{{- define "dealerd.image" -}}
image: {{ .Values.image.repository }}:{{ .Values.image.tag | default .Chart.AppVersion }}
imagePullPolicy: {{ .Values.image.pullPolicy }}
{{- end }}

{{- define "dealerd.keysSecret" -}}
{{ .Values.keys.existingSecret | default (printf "%s-keys" (include "dealerd.name" .)) }}
{{- end }}

{{/* The design's arrows, and the keys that each service is given. */}}
{{- define "dealerd.design" -}}
table:
  calls: [dealer, evaluator, wallet, tournament]
  schema: tables
  keys: [token_public_key, journal_keys, table_dealer_secret, table_evaluator_secret, table_wallet_secret, tournament_table_secret]
dealer:
  calls: []
  keys: [token_public_key, deck_keys, table_dealer_secret]
evaluator:
  calls: []
  keys: [token_public_key, table_evaluator_secret]
wallet:
  calls: []
  schema: wallet
  keys: [token_public_key, table_wallet_secret, tournament_wallet_secret]
tournament:
  calls: [table, wallet]
  schema: tournaments
  keys: [token_public_key, tournament_table_secret, tournament_wallet_secret]
web:
  calls: [table]
  keys: []
{{- end }}

{{/* Restricted Pod Security. It takes (list $ USER_ID). */}}
{{- define "dealerd.pod" -}}
automountServiceAccountToken: false
enableServiceLinks: false
{{- with (first .).Values.image.pullSecrets }}
imagePullSecrets: {{ toJson . }}
{{- end }}
securityContext:
  runAsNonRoot: true
  runAsUser: {{ last . }}
  runAsGroup: {{ last . }}
  fsGroup: {{ last . }}
  fsGroupChangePolicy: OnRootMismatch
  seccompProfile: { type: RuntimeDefault }
{{- end }}

{{- define "dealerd.container" -}}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: { drop: [ALL] }
{{- end }}

{{/* An environment variable from a Secret. It takes (list NAME SECRET KEY). */}}
{{- define "dealerd.fromSecret" -}}
- name: {{ index . 0 }}
  valueFrom: { secretKeyRef: { name: {{ index . 1 }}, key: {{ index . 2 }} } }
{{- end }}
