- inputs:
    chart: https://github.com/kubernetes-sigs/headlamp/releases/download/headlamp-helm-0.45.0/headlamp-0.45.0.tgz
    createNamespace: true
    maxHistory: 10
    name: headlamp
    namespace: headlamp
    resetValues: true
    skipAwait: false
    timeout: 600
    values:
      clusterRoleBinding:
        create: false
      image:
        registry: ghcr.io
      podAnnotations:
        slipway.io/authority: caaa5802261adc49
      tolerations: []
  name: addons-headlamp
  type: kubernetes:helm.sh/v3:Release
- inputs:
    apiVersion: apps/v1
    kind: DaemonSet
    metadata:
      annotations:
        slipway.io/revision: <nil>
      name: traefik
      namespace: traefik
  name: addons-traefik
  type: kubernetes:apps/v1:DaemonSetPatch
- inputs:
    apiVersion: v1
    kind: Namespace
    metadata:
      labels:
        pod-security.kubernetes.io/enforce: privileged
      name: traefik
  name: addons-traefik
  type: kubernetes:core/v1:NamespacePatch
- inputs:
    chart: https://traefik.github.io/charts/traefik/traefik-40.1.0.tgz
    createNamespace: true
    maxHistory: 10
    name: traefik
    namespace: traefik
    resetValues: true
    skipAwait: false
    timeout: 600
    values:
      deployment:
        kind: DaemonSet
        podAnnotations:
          slipway.io/authority: caaa5802261adc49
      gateway:
        listeners:
          web:
            namespacePolicy:
              from: All
      global:
        checkNewVersion: false
      image:
        registry: docker.io
        repository: library/traefik
        tag: v3.7.11
      nodeSelector:
        node-role.kubernetes.io/edge: ""
      ports:
        web:
          hostPort: 80
        websecure:
          hostPort: 443
      priorityClassName: system-cluster-critical
      providers:
        kubernetesGateway:
          enabled: true
          statusAddress:
            service:
              enabled: false
        kubernetesIngress:
          publishedService:
            enabled: false
      service:
        spec:
          type: ClusterIP
      tolerations: []
      updateStrategy:
        rollingUpdate:
          maxSurge: 0
          maxUnavailable: 1
      versionOverride: v3.7.1
  name: addons-traefik
  type: kubernetes:helm.sh/v3:Release
