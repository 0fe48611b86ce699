{{- $name := include "dealerd.name" . }}
{{- $ingress := .Values.ingress }}
{{- $gateway := .Values.gateway }}
{{- $doors := dict "grpc" (list $name 50051 "GRPCRoute") "web" (list (printf "%s-web" $name) 8080 "HTTPRoute") }}
{{- if and $ingress.enabled (not (or $ingress.grpcHost $ingress.webHost)) }}{{ fail "ingress needs grpcHost or webHost" }}{{ end }}
{{- if and $gateway.enabled (not (and $gateway.parentRefs (or $gateway.grpcHost $gateway.webHost))) }}
{{- fail "gateway needs parentRefs, and grpcHost or webHost" }}
{{- end }}
{{- range $door, $to := $doors }}
{{- with and $ingress.enabled (get $ingress (printf "%sHost" $door)) }}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: {{ $name }}-{{ $door }}
  labels: {{- include "dealerd.labels" (list $ "route") | nindent 4 }}
  annotations: {{ get $ingress (printf "%sAnnotations" $door) | toJson }}
spec:
  {{- if $ingress.className }}
  ingressClassName: {{ $ingress.className }}
  {{- end }}
  {{- if $ingress.tlsSecretName }}
  tls: [{ hosts: [{{ quote . }}], secretName: {{ $ingress.tlsSecretName }} }]
  {{- end }}
  rules:
    - host: {{ quote . }}
      http:
        paths:
          - path: /
            pathType: Prefix
            backend: { service: { name: {{ index $to 0 }}, port: { number: {{ index $to 1 }} } } }
{{- end }}
{{- with and $gateway.enabled (get $gateway (printf "%sHost" $door)) }}
---
apiVersion: gateway.networking.k8s.io/v1
kind: {{ index $to 2 }}
metadata:
  name: {{ $name }}-{{ $door }}
  labels: {{- include "dealerd.labels" (list $ "route") | nindent 4 }}
spec:
  parentRefs: {{ toJson $gateway.parentRefs }}
  hostnames: [{{ quote . }}]
  rules:
    - backendRefs: [{ name: {{ index $to 0 }}, port: {{ index $to 1 }} }]
      {{- if eq $door "web" }}
      timeouts: { request: 0s } # A watch is one long request.
      {{- end }}
{{- end }}
{{- end }}
