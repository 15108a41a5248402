- inputs:
    apiVersion: v1
    kind: Namespace
    metadata:
      labels:
        pod-security.kubernetes.io/enforce: privileged
      name: local-path
  name: addons-local-path
  type: kubernetes:core/v1:NamespacePatch
- inputs:
    allowNullValues: true
    chart: oci://mirror.example/ghcr.io/rancher/local-path-provisioner/charts/local-path-provisioner:0.0.37
    createNamespace: true
    maxHistory: 10
    name: local-path
    namespace: local-path
    resetValues: true
    skipAwait: false
    timeout: 600
    values:
      configmap:
        helperPod:
          tolerations:
          - operator: Exists
      helperImage:
        repository: mirror.example/docker.io/library/busybox
        tag: 1.37.0
      image:
        repository: mirror.example/docker.io/rancher/local-path-provisioner
      podAnnotations:
        slipway.io/authority: caaa5802261adc49
      storageClass:
        create: false
        provisionerName: rancher.io/local-path
      tolerations:
      - key: node-role.kubernetes.io/control-plane
        operator: Exists
  name: addons-local-path
  type: kubernetes:helm.sh/v3:Release
- inputs:
    apiVersion: storage.k8s.io/v1
    kind: StorageClass
    metadata:
      annotations:
        storageclass.kubernetes.io/is-default-class: "true"
      name: local-path
    provisioner: rancher.io/local-path
    reclaimPolicy: Retain
    volumeBindingMode: WaitForFirstConsumer
  name: addons-local-path
  type: kubernetes:storage.k8s.io/v1:StorageClass
- inputs:
    apiVersion: apps/v1
    kind: DaemonSet
    metadata:
      name: network-policy
      namespace: kube-system
    spec:
      selector:
        matchLabels:
          k8s-app: network-policy
      template:
        metadata:
          annotations:
            slipway.io/authority: caaa5802261adc49
          labels:
            k8s-app: network-policy
        spec:
          containers:
          - command:
            - /bin/netpol
            - --hostname-override=$(NODE)
            - --metrics-bind-address=127.0.0.1:9080
            env:
            - name: NODE
              valueFrom:
                fieldRef:
                  fieldPath: spec.nodeName
            image: mirror.example/registry.k8s.io/networking/kube-network-policies:v0.8.0
            name: controller
            resources:
              requests:
                cpu: 50m
                memory: 50Mi
            securityContext:
              privileged: true
            volumeMounts:
            - mountPath: /var/run/nri
              name: nri
            - mountPath: /var/run/netns
              mountPropagation: HostToContainer
              name: namespaces
          hostNetwork: true
          priorityClassName: system-node-critical
          serviceAccountName: network-policy
          tolerations:
          - operator: Exists
          volumes:
          - hostPath:
              path: /var/run/nri
            name: nri
          - hostPath:
              path: /var/run/netns
              type: DirectoryOrCreate
            name: namespaces
  name: addons-network-policy
  type: kubernetes:apps/v1:DaemonSet
- inputs:
    apiVersion: v1
    kind: ServiceAccount
    metadata:
      name: network-policy
      namespace: kube-system
  name: addons-network-policy
  type: kubernetes:core/v1:ServiceAccount
- inputs:
    apiVersion: rbac.authorization.k8s.io/v1
    kind: ClusterRole
    metadata:
      name: slipway:network-policy
    rules:
    - apiGroups:
      - ""
      resources:
      - namespaces
      - pods
      verbs:
      - list
      - watch
    - apiGroups:
      - networking.k8s.io
      resources:
      - networkpolicies
      verbs:
      - list
      - watch
  name: addons-slipway-network-policy
  type: kubernetes:rbac.authorization.k8s.io/v1:ClusterRole
- inputs:
    apiVersion: rbac.authorization.k8s.io/v1
    kind: ClusterRoleBinding
    metadata:
      name: slipway:network-policy
    roleRef:
      apiGroup: rbac.authorization.k8s.io
      kind: ClusterRole
      name: slipway:network-policy
    subjects:
    - kind: ServiceAccount
      name: network-policy
      namespace: kube-system
  name: addons-slipway-network-policy
  type: kubernetes:rbac.authorization.k8s.io/v1:ClusterRoleBinding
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
    allowNullValues: true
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
        registry: mirror.example/docker.io
        repository: library/traefik
        tag: v3.7.11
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
      tolerations:
      - key: node-role.kubernetes.io/control-plane
        operator: Exists
      updateStrategy:
        rollingUpdate:
          maxSurge: 0
          maxUnavailable: 1
      versionOverride: v3.7.1
  name: addons-traefik
  type: kubernetes:helm.sh/v3:Release
