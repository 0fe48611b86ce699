{{- if .Values.nats.bundled }}
{{- $name := include "dealerd.name" . }}
{{- $part := list . "nats" }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ $name }}-nats
  labels: {{- include "dealerd.labels" $part | nindent 4 }}
data:
  nats.conf: |
    http: 8222
    jetstream { store_dir: /data }
    authorization {
      users: [
        { user: table, password: $TABLE_PASSWORD,
          permissions: { publish: { deny: ["dealerd.v1.ledger.>"] } } }
        { user: wallet, password: $WALLET_PASSWORD,
          permissions: { publish: ["dealerd.v1.ledger.>", "$JS.>"], subscribe: ["_INBOX.>"] } }
        { user: tournament, password: $TOURNAMENT_PASSWORD,
          permissions: { publish: ["$JS.>"], subscribe: ["_INBOX.>"] } }
      ]
    }
---
apiVersion: v1
kind: Service
metadata:
  name: {{ $name }}-nats
  labels: {{- include "dealerd.labels" $part | nindent 4 }}
spec:
  selector: {{- include "dealerd.selector" $part | nindent 4 }}
  ports:
    - { name: nats, port: 4222 }
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: {{ $name }}-nats
  labels: {{- include "dealerd.labels" $part | nindent 4 }}
spec:
  serviceName: {{ $name }}-nats
  selector:
    matchLabels: {{- include "dealerd.selector" $part | nindent 6 }}
  template:
    metadata:
      labels: {{- include "dealerd.selector" $part | nindent 8 }}
    spec:
      {{- include "dealerd.pod" (list . 10002) | nindent 6 }}
      containers:
        - name: nats
          image: {{ .Values.nats.image }}
          {{- include "dealerd.container" . | nindent 10 }}
          args: [--config, /etc/dealerd/nats.conf]
          env:
            {{- range list "table" "wallet" "tournament" }}
            {{- include "dealerd.fromSecret" (list (printf "%s_PASSWORD" (upper .)) (printf "%s-passwords" $name) (printf "nats_%s" .)) | nindent 12 }}
            {{- end }}
          ports:
            - { name: nats, containerPort: 4222 }
          readinessProbe:
            httpGet: { port: 8222, path: /healthz }
            periodSeconds: 2
          resources: {{ toJson .Values.nats.resources }}
          volumeMounts:
            - { name: data, mountPath: /data }
            - { name: config, mountPath: /etc/dealerd }
      volumes:
        - { name: config, configMap: { name: {{ $name }}-nats } }
  volumeClaimTemplates:
    - metadata: { name: data }
      spec:
        accessModes: [ReadWriteOnce]
        resources: { requests: { storage: {{ .Values.nats.storage }} } }
        {{- with .Values.nats.storageClass }}
        storageClassName: {{ . }}
        {{- end }}
{{- end }}
