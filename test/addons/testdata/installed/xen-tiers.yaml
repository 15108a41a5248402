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
    reclaimPolicy: Delete
    volumeBindingMode: WaitForFirstConsumer
  name: addons-hdd
  type: kubernetes:storage.k8s.io/v1:StorageClass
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
            - bulk
            - fast
      tolerations:
      - key: db
        operator: Exists
  name: addons-linstorcluster
  type: kubernetes:piraeus.io/v1:LinstorCluster
- inputs:
    allowVolumeExpansion: true
    apiVersion: storage.k8s.io/v1
    kind: StorageClass
    metadata:
      annotations:
        storageclass.kubernetes.io/is-default-class: "true"
      name: nvme
    parameters:
      csi.storage.k8s.io/fstype: ext4
      linstor.csi.linbit.com/allowRemoteVolumeAccess: "true"
      linstor.csi.linbit.com/placementCount: "1"
      linstor.csi.linbit.com/storagePool: nvme
    provisioner: linstor.csi.linbit.com
    reclaimPolicy: Delete
    volumeBindingMode: WaitForFirstConsumer
  name: addons-nvme
  type: kubernetes:storage.k8s.io/v1:StorageClass
- inputs:
    chart: oci://mirror.example/ghcr.io/piraeusdatastore/piraeus-operator/piraeus:2.10.2
    createNamespace: true
    maxHistory: 10
    name: piraeus
    namespace: piraeus-datastore
    resetValues: true
    skipAwait: false
    timeout: 600
    values:
      imageConfigOverride:
      - base: mirror.example/quay.io/piraeusdatastore
        components:
          drbd-module-loader:
            image: drbd9-noble
            match:
            - image: drbd9-bullseye
              osImage: Debian GNU/Linux 11
            - image: drbd9-bookworm
              osImage: Debian GNU/Linux 12
            - image: drbd9-jammy
              osImage: Ubuntu 22\.04
            tag: v9.2.16
          drbd-reactor:
            image: drbd-reactor
            tag: v1.10.0
          drbd-shutdown-guard:
            image: drbd-shutdown-guard
            tag: v1.1.1
          ha-controller:
            image: piraeus-ha-controller
            tag: v1.3.1
          ktls-utils:
            image: ktls-utils
            tag: v1.2.1
          linstor-affinity-controller:
            image: linstor-affinity-controller
            tag: v1.3.0
          linstor-controller:
            image: piraeus-server
            tag: v1.32.3
          linstor-csi:
            image: piraeus-csi
            tag: v1.10.3
          linstor-satellite:
            image: piraeus-server
            tag: v1.32.3
          nfs-server:
            image: piraeus-csi-nfs-server
            tag: v1.10.3
      - base: mirror.example/registry.k8s.io/sig-storage
        components:
          csi-attacher:
            image: csi-attacher
            tag: v4.10.0
          csi-external-health-monitor-controller:
            image: csi-external-health-monitor-controller
            tag: v0.16.0
          csi-livenessprobe:
            image: livenessprobe
            tag: v2.17.0
          csi-node-driver-registrar:
            image: csi-node-driver-registrar
            tag: v2.15.0
          csi-provisioner:
            image: csi-provisioner
            tag: v6.1.0
          csi-resizer:
            image: csi-resizer
            tag: v2.0.0
          csi-snapshotter:
            image: csi-snapshotter
            tag: v8.4.0
      installCRDs: true
      operator:
        image:
          repository: mirror.example/quay.io/piraeusdatastore/piraeus-operator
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
      name: pool-bulk
    spec:
      nodeSelector:
        slipway.io/pool: bulk
      storagePools:
      - lvmThinPool:
          thinPool: hdd
          volumeGroup: linstor_hdd
        name: hdd
        source:
          hostDevices:
          - /dev/xvdb
  name: addons-pool-bulk
  type: kubernetes:piraeus.io/v1:LinstorSatelliteConfiguration
- inputs:
    apiVersion: piraeus.io/v1
    kind: LinstorSatelliteConfiguration
    metadata:
      name: pool-fast
    spec:
      nodeSelector:
        slipway.io/pool: fast
      storagePools:
      - lvmPool:
          volumeGroup: linstor_nvme
        name: nvme
        source:
          hostDevices:
          - /dev/xvdb
  name: addons-pool-fast
  type: kubernetes:piraeus.io/v1:LinstorSatelliteConfiguration
