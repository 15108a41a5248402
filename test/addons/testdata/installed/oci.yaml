- inputs:
    apiVersion: storage.k8s.io/v1
    kind: CSIDriver
    metadata:
      name: blockvolume.csi.oraclecloud.com
    spec:
      fsGroupPolicy: File
  name: addons-blockvolume.csi.oraclecloud.com
  type: kubernetes:storage.k8s.io/v1:CSIDriver
- inputs:
    chart: https://github.com/kubernetes/autoscaler/releases/download/cluster-autoscaler-chart-9.59.0/cluster-autoscaler-9.59.0.tgz
    createNamespace: true
    maxHistory: 10
    name: cluster-autoscaler
    namespace: kube-system
    resetValues: true
    skipAwait: false
    timeout: 600
    values:
      autoscalingGroups:
      - maxSize: 5
        minSize: 1
        name: pool-general
      cloudProvider: oci
      extraEnv:
        OCI_COMPARTMENT_ID: ocid1.compartment.oc1..example
        OCI_REGION: us-ashburn-1
        OCI_USE_INSTANCE_PRINCIPAL: "true"
      fullnameOverride: cluster-autoscaler
      hostNetwork: true
      image:
        repository: mirror.example/registry.k8s.io/autoscaling/cluster-autoscaler
        tag: v1.35.2
      nodeSelector:
        node-role.kubernetes.io/control-plane: ""
      podAnnotations:
        slipway.io/authority: caaa5802261adc49
      tolerations:
      - key: node-role.kubernetes.io/control-plane
        operator: Exists
      updateStrategy:
        type: Recreate
  name: addons-cluster-autoscaler
  type: kubernetes:helm.sh/v3:Release
- inputs:
    apiVersion: v1
    kind: Namespace
    metadata:
      labels:
        pod-security.kubernetes.io/enforce: privileged
      name: gpu-operator
  name: addons-gpu-operator
  type: kubernetes:core/v1:NamespacePatch
- inputs:
    chart: https://nvidia.github.io/gpu-operator/stable/gpu-operator-v26.7.0.tgz
    createNamespace: true
    maxHistory: 10
    name: gpu-operator
    namespace: gpu-operator
    resetValues: true
    skipAwait: false
    timeout: 600
    values:
      cdi:
        nriPluginEnabled: true
      daemonsets:
        tolerations:
        - key: nvidia.com/gpu
          operator: Exists
        - key: gpu
          operator: Exists
      dcgmExporter:
        repository: mirror.example/nvcr.io/nvidia/k8s
      devicePlugin:
        repository: mirror.example/nvcr.io/nvidia
      driver:
        manager:
          repository: mirror.example/nvcr.io/nvidia/cloud-native
        repository: mirror.example/nvcr.io/nvidia
      gfd:
        repository: mirror.example/nvcr.io/nvidia
      migManager:
        repository: mirror.example/nvcr.io/nvidia/cloud-native
      node-feature-discovery:
        gc:
          tolerations: []
        image:
          repository: mirror.example/registry.k8s.io/nfd/node-feature-discovery
        worker:
          tolerations:
          - key: nvidia.com/gpu
            operator: Exists
          - key: gpu
            operator: Exists
      operator:
        repository: mirror.example/nvcr.io/nvidia
      toolkit:
        repository: mirror.example/nvcr.io/nvidia/k8s
      validator:
        repository: mirror.example/nvcr.io/nvidia
  name: addons-gpu-operator
  type: kubernetes:helm.sh/v3:Release
- inputs:
    allowVolumeExpansion: true
    apiVersion: storage.k8s.io/v1
    kind: StorageClass
    metadata:
      annotations:
        storageclass.kubernetes.io/is-default-class: "true"
      name: oci-bv
    parameters:
      attachment-type: paravirtualized
    provisioner: blockvolume.csi.oraclecloud.com
    reclaimPolicy: Retain
    volumeBindingMode: WaitForFirstConsumer
  name: addons-oci-bv
  type: kubernetes:storage.k8s.io/v1:StorageClass
- inputs:
    apiVersion: v1
    data:
      config.yaml: |
        compartment: ocid1.compartment.oc1..example
        loadBalancer:
          disabled: false
          subnet1: vpc-services
        tags:
          blockVolume:
            defined:
              slipway-prod-338454c:
                group: kubernetes.volumes
            freeform:
              slipway-kubernetes: slipway-prod-338454c
          loadBalancer:
            freeform:
              slipway-kubernetes: slipway-prod-338454c
        useInstancePrincipals: true
        vcn: vpc
    kind: ConfigMap
    metadata:
      name: oci-csi
      namespace: kube-system
  name: addons-oci-csi
  type: kubernetes:core/v1:ConfigMap
- inputs:
    apiVersion: apps/v1
    kind: DaemonSet
    metadata:
      name: oci-csi-controller
      namespace: kube-system
    spec:
      selector:
        matchLabels:
          k8s-app: oci-csi-controller
      template:
        metadata:
          annotations:
            slipway.io/authority: caaa5802261adc49
            slipway.io/config: 9bc4a1714f94269e
          labels:
            k8s-app: oci-csi-controller
        spec:
          containers:
          - command:
            - /usr/local/bin/oci-csi-controller-driver
            - --endpoint=unix:///csi/csi.sock
            - --fss-csi-endpoint=unix:///csi/unused.sock
            image: mirror.example/ghcr.io/oracle/cloud-provider-oci:v1.35.0
            name: driver
            volumeMounts:
            - mountPath: /csi
              name: socket
            - mountPath: /etc/oci
              name: config
              readOnly: true
          - args:
            - --csi-address=/csi/csi.sock
            - --leader-election
            - --timeout=120s
            - --volume-name-prefix=csi
            - --default-fstype=ext4
            image: mirror.example/registry.k8s.io/sig-storage/csi-provisioner:v6.3.0
            name: provisioner
            volumeMounts:
            - mountPath: /csi
              name: socket
          - args:
            - --csi-address=/csi/csi.sock
            - --leader-election
            - --timeout=120s
            image: mirror.example/registry.k8s.io/sig-storage/csi-attacher:v4.12.0
            name: attacher
            volumeMounts:
            - mountPath: /csi
              name: socket
          - args:
            - --csi-address=/csi/csi.sock
            - --leader-election
            - --timeout=120s
            image: mirror.example/registry.k8s.io/sig-storage/csi-resizer:v2.2.0
            name: resizer
            volumeMounts:
            - mountPath: /csi
              name: socket
          hostNetwork: true
          nodeSelector:
            node-role.kubernetes.io/control-plane: ""
          priorityClassName: system-cluster-critical
          serviceAccountName: oci-csi-controller
          tolerations:
          - operator: Exists
          volumes:
          - emptyDir: {}
            name: socket
          - configMap:
              name: oci-csi
            name: config
  name: addons-oci-csi-controller
  type: kubernetes:apps/v1:DaemonSet
- inputs:
    apiVersion: v1
    kind: ServiceAccount
    metadata:
      name: oci-csi-controller
      namespace: kube-system
  name: addons-oci-csi-controller
  type: kubernetes:core/v1:ServiceAccount
- inputs:
    apiVersion: apps/v1
    kind: DaemonSet
    metadata:
      name: oci-csi-node
      namespace: kube-system
    spec:
      selector:
        matchLabels:
          k8s-app: oci-csi-node
      template:
        metadata:
          annotations:
            slipway.io/authority: caaa5802261adc49
          labels:
            k8s-app: oci-csi-node
        spec:
          containers:
          - command:
            - /usr/local/bin/oci-csi-node-driver
            - --endpoint=unix:///csi/csi.sock
            - --fss-csi-driver-enabled=false
            - --nodeid=$(NODE)
            env:
            - name: NODE
              valueFrom:
                fieldRef:
                  fieldPath: spec.nodeName
            image: mirror.example/ghcr.io/oracle/cloud-provider-oci:v1.35.0
            name: driver
            securityContext:
              privileged: true
            volumeMounts:
            - mountPath: /csi
              name: socket
            - mountPath: /var/lib/kubelet
              mountPropagation: Bidirectional
              name: kubelet
            - mountPath: /dev
              name: devices
            - mountPath: /host
              mountPropagation: HostToContainer
              name: host
          - args:
            - --csi-address=/csi/csi.sock
            - --kubelet-registration-path=/var/lib/kubelet/plugins/blockvolume.csi.oraclecloud.com/csi.sock
            image: mirror.example/registry.k8s.io/sig-storage/csi-node-driver-registrar:v2.17.0
            name: registrar
            volumeMounts:
            - mountPath: /csi
              name: socket
            - mountPath: /registration
              name: registry
          hostNetwork: true
          priorityClassName: system-node-critical
          serviceAccountName: oci-csi-node
          tolerations:
          - operator: Exists
          volumes:
          - hostPath:
              path: /var/lib/kubelet/plugins/blockvolume.csi.oraclecloud.com
              type: DirectoryOrCreate
            name: socket
          - hostPath:
              path: /var/lib/kubelet/plugins_registry
              type: DirectoryOrCreate
            name: registry
          - hostPath:
              path: /var/lib/kubelet
            name: kubelet
          - hostPath:
              path: /dev
            name: devices
          - hostPath:
              path: /
            name: host
  name: addons-oci-csi-node
  type: kubernetes:apps/v1:DaemonSet
- inputs:
    apiVersion: v1
    kind: ServiceAccount
    metadata:
      name: oci-csi-node
      namespace: kube-system
  name: addons-oci-csi-node
  type: kubernetes:core/v1:ServiceAccount
- inputs:
    apiVersion: rbac.authorization.k8s.io/v1
    kind: ClusterRole
    metadata:
      name: slipway:oci-csi-controller
    rules:
    - apiGroups:
      - ""
      resources:
      - nodes
      - pods
      - serviceaccounts
      verbs:
      - get
      - list
      - watch
    - apiGroups:
      - ""
      resources:
      - persistentvolumes
      verbs:
      - get
      - list
      - watch
      - create
      - patch
      - delete
    - apiGroups:
      - ""
      resources:
      - persistentvolumeclaims
      verbs:
      - get
      - list
      - watch
      - update
    - apiGroups:
      - ""
      resources:
      - persistentvolumeclaims/status
      verbs:
      - patch
    - apiGroups:
      - ""
      - events.k8s.io
      resources:
      - events
      verbs:
      - list
      - watch
      - create
      - update
      - patch
    - apiGroups:
      - storage.k8s.io
      resources:
      - csinodes
      - storageclasses
      - volumeattributesclasses
      verbs:
      - get
      - list
      - watch
    - apiGroups:
      - storage.k8s.io
      resources:
      - volumeattachments
      - volumeattachments/status
      verbs:
      - get
      - list
      - watch
      - patch
    - apiGroups:
      - coordination.k8s.io
      resources:
      - leases
      verbs:
      - create
    - apiGroups:
      - coordination.k8s.io
      resourceNames:
      - blockvolume-csi-oraclecloud-com
      - external-attacher-leader-blockvolume-csi-oraclecloud-com
      - external-resizer-blockvolume-csi-oraclecloud-com
      resources:
      - leases
      verbs:
      - get
      - update
  name: addons-slipway-oci-csi-controller
  type: kubernetes:rbac.authorization.k8s.io/v1:ClusterRole
- inputs:
    apiVersion: rbac.authorization.k8s.io/v1
    kind: ClusterRoleBinding
    metadata:
      name: slipway:oci-csi-controller
    roleRef:
      apiGroup: rbac.authorization.k8s.io
      kind: ClusterRole
      name: slipway:oci-csi-controller
    subjects:
    - kind: ServiceAccount
      name: oci-csi-controller
      namespace: kube-system
  name: addons-slipway-oci-csi-controller
  type: kubernetes:rbac.authorization.k8s.io/v1:ClusterRoleBinding
- inputs:
    apiVersion: rbac.authorization.k8s.io/v1
    kind: ClusterRole
    metadata:
      name: slipway:oci-csi-node
    rules:
    - apiGroups:
      - ""
      resources:
      - nodes
      verbs:
      - get
    - apiGroups:
      - ""
      resourceNames:
      - oci-csi-config
      resources:
      - configmaps
      verbs:
      - get
  name: addons-slipway-oci-csi-node
  type: kubernetes:rbac.authorization.k8s.io/v1:ClusterRole
- inputs:
    apiVersion: rbac.authorization.k8s.io/v1
    kind: ClusterRoleBinding
    metadata:
      name: slipway:oci-csi-node
    roleRef:
      apiGroup: rbac.authorization.k8s.io
      kind: ClusterRole
      name: slipway:oci-csi-node
    subjects:
    - kind: ServiceAccount
      name: oci-csi-node
      namespace: kube-system
  name: addons-slipway-oci-csi-node
  type: kubernetes:rbac.authorization.k8s.io/v1:ClusterRoleBinding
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
        podAnnotations:
          slipway.io/authority: caaa5802261adc49
        replicas: 2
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
      podDisruptionBudget:
        enabled: true
        maxUnavailable: 1
      priorityClassName: system-cluster-critical
      providers:
        kubernetesGateway:
          enabled: true
      service:
        annotations:
          service.beta.kubernetes.io/oci-load-balancer-shape: flexible
          service.beta.kubernetes.io/oci-load-balancer-shape-flex-max: "100"
          service.beta.kubernetes.io/oci-load-balancer-shape-flex-min: "10"
      tolerations: []
      topologySpreadConstraints:
      - labelSelector:
          matchLabels:
            app.kubernetes.io/name: traefik
        maxSkew: 1
        topologyKey: kubernetes.io/hostname
        whenUnsatisfiable: ScheduleAnyway
      versionOverride: v3.7.1
  name: addons-traefik
  type: kubernetes:helm.sh/v3:Release
