name: slipway
description: Highly available, self-managed Kubernetes clusters from one stack file
runtime: go
plugins:
  providers:
  - name: slipway
    path: plugins
template:
  description: Highly available, self-managed Kubernetes clusters from one stack file
