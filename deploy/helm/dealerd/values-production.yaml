# A room on outside servers. docs/deploy.md shows how to make each Secret named here.

defaults:
  replicas: 2
  env:
    DEALERD_STREAM_REPLICAS: "3"
    # Your own users:
    # DEALERD_ISSUER: https://login.example.com/
    # DEALERD_ISSUER_AUDIENCE: dealerd
    # DEALERD_ISSUER_JWKS_URL: https://login.example.com/.well-known/jwks.json

services:
  table:
    replicas: 3
    resources:
      requests: { cpu: "1", memory: 1Gi }
      limits: { memory: 2Gi }

keys:
  existingSecret: dealerd-room-keys

# Such as CloudNativePG, with synchronous replication, and a role and a schema for each service.
postgres:
  bundled: false
  secrets: { table: dealerd-table-db, wallet: dealerd-wallet-db, tournament: dealerd-tournament-db }

# Such as the NATS project's chart, with JetStream, clustering and TLS, which are all off by default.
nats:
  bundled: false
  secret: dealerd-nats-url

tls:
  secretName: dealerd-tls

monitoring:
  serviceMonitor: true
  prometheusRule: true
  dashboards: true
