{{- /* What exists is read back, so that an upgrade changes no key. Both outlive an uninstall, as the data does. */}}
{{- $name := include "dealerd.name" . }}
{{- if not .Values.keys.existingSecret }}
{{- $signing := genPrivateKey "ed25519" }}
{{- $fresh := dict "token_signing_key" $signing "token_public_key" (genSelfSignedCertWithKey "dealerd tokens" nil nil 36500 $signing).Cert }}
{{- range list "deck_keys" "journal_keys" }}
{{- $_ := set $fresh . (printf "first:%s" (randAlphaNum 48)) }}
{{- end }}
{{- range list "table_dealer" "table_evaluator" "table_wallet" "tournament_table" "tournament_wallet" "web_table" }}
{{- $_ := set $fresh (printf "%s_secret" .) (randAlphaNum 48) }}
{{- end }}
{{- $kept := (lookup "v1" "Secret" .Release.Namespace (printf "%s-keys" $name)).data | default dict }}
apiVersion: v1
kind: Secret
metadata:
  name: {{ $name }}-keys
  labels: {{- include "dealerd.labels" (list . "keys") | nindent 4 }}
  annotations: { helm.sh/resource-policy: keep }
data:
  {{- range $key, $value := $fresh }}
  {{ $key }}: {{ get $kept $key | default (b64enc $value) }}
  {{- end }}
{{- end }}
{{- if or .Values.postgres.bundled .Values.nats.bundled }}
{{- $kept := (lookup "v1" "Secret" .Release.Namespace (printf "%s-passwords" $name)).data | default dict }}
---
apiVersion: v1
kind: Secret
metadata:
  name: {{ $name }}-passwords
  labels: {{- include "dealerd.labels" (list . "keys") | nindent 4 }}
  annotations: { helm.sh/resource-policy: keep }
data:
  {{- range list "postgres" "postgres_table" "postgres_wallet" "postgres_tournament" "nats_table" "nats_wallet" "nats_tournament" "nats_route" }}
  {{ . }}: {{ get $kept . | default (b64enc (randAlpha 40)) }}
  {{- end }}
{{- end }}
