apiVersion: v2
name: fleet
version: 1.2.0
dependencies:
- {name: pools, version: 0.1.0, alias: extra, condition: extra.enabled}
