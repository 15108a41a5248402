- inputs:
    allowVolumeExpansion: true
    apiVersion: storage.k8s.io/v1
    kind: StorageClass
    metadata:
      name: hdd
    parameters:
      csi.storage.k8s.io/fstype: ext4
      linstor.csi.linbit.com/allowRemoteVolumeAccess: "true"
      linstor.csi.linbit.com/placementCount: "2"
      linstor.csi.linbit.com/storagePool: hdd
    provisioner: linstor.csi.linbit.com
    reclaimPolicy: Retain
    volumeBindingMode: WaitForFirstConsumer
  name: addons-hdd
  type: kubernetes:storage.k8s.io/v1:StorageClass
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
      service:
        nodePort: 30100
        type: NodePort
      tolerations: []
  name: addons-headlamp
  type: kubernetes:helm.sh/v3:Release
- inputs:
    apiVersion: piraeus.io/v1
    kind: LinstorCluster
    metadata:
      name: linstorcluster
    spec:
      nodeAffinity:
        nodeSelectorTerms:
        - matchExpressions:
          - key: slipway.io/pool
            operator: In
            values:
            - general
      tolerations: []
  name: addons-linstorcluster
  type: kubernetes:piraeus.io/v1:LinstorCluster
- inputs:
    chart: oci://ghcr.io/piraeusdatastore/piraeus-operator/piraeus:2.10.2
    createNamespace: true
    maxHistory: 10
    name: piraeus
    namespace: piraeus-datastore
    resetValues: true
    skipAwait: false
    timeout: 600
    values:
      installCRDs: true
      operator:
        image:
          repository: quay.io/piraeusdatastore/piraeus-operator
      podAnnotations:
        slipway.io/authority: caaa5802261adc49
      tolerations:
      - key: drbd.linbit.com/lost-quorum
        operator: Exists
      - key: drbd.linbit.com/force-io-error
        operator: Exists
  name: addons-piraeus
  type: kubernetes:helm.sh/v3:Release
- inputs:
    apiVersion: v1
    kind: Namespace
    metadata:
      labels:
        pod-security.kubernetes.io/enforce: privileged
      name: piraeus-datastore
  name: addons-piraeus-datastore
  type: kubernetes:core/v1:NamespacePatch
- inputs:
    apiVersion: piraeus.io/v1
    kind: LinstorSatelliteConfiguration
    metadata:
      name: pool-general
    spec:
      nodeSelector:
        slipway.io/pool: general
      storagePools:
      - lvmThinPool:
          thinPool: ssd
          volumeGroup: linstor_ssd
        name: ssd
        source:
          hostDevices:
          - /dev/xvdb
      - lvmThinPool:
          thinPool: hdd
          volumeGroup: linstor_hdd
        name: hdd
        source:
          hostDevices:
          - /dev/xvdc
  name: addons-pool-general
  type: kubernetes:piraeus.io/v1:LinstorSatelliteConfiguration
- inputs:
    allowVolumeExpansion: true
    apiVersion: storage.k8s.io/v1
    kind: StorageClass
    metadata:
      annotations:
        storageclass.kubernetes.io/is-default-class: "true"
      name: ssd
    parameters:
      csi.storage.k8s.io/fstype: ext4
      linstor.csi.linbit.com/allowRemoteVolumeAccess: "true"
      linstor.csi.linbit.com/placementCount: "2"
      linstor.csi.linbit.com/storagePool: ssd
    provisioner: linstor.csi.linbit.com
    reclaimPolicy: Retain
    volumeBindingMode: WaitForFirstConsumer
  name: addons-ssd
  type: kubernetes:storage.k8s.io/v1:StorageClass
