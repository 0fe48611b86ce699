apiVersion: 1
providers:
  - name: dealerd
    folder: dealerd
    options: { path: /etc/dealerd/dashboards }
