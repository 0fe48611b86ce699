apiVersion: v2
name: dealerd
description: A poker dealer backend, with a double-entry ledger and deals that can be checked
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.27.0-0"
