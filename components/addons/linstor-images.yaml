# The chart has no value for a registry alone, so a mirror must name each image of the pinned version again.
base: $PIRAEUS
components:
  drbd-module-loader:
    image: drbd9-noble
    tag: v9.2.16
    match:
      - {osImage: 'Debian GNU/Linux 11', image: drbd9-bullseye}
      - {osImage: 'Debian GNU/Linux 12', image: drbd9-bookworm}
      - {osImage: 'Ubuntu 22\.04', image: drbd9-jammy}
  drbd-reactor: {image: drbd-reactor, tag: v1.10.0}
  drbd-shutdown-guard: {image: drbd-shutdown-guard, tag: v1.1.1}
  ha-controller: {image: piraeus-ha-controller, tag: v1.3.1}
  ktls-utils: {image: ktls-utils, tag: v1.2.1}
  linstor-affinity-controller: {image: linstor-affinity-controller, tag: v1.3.0}
  linstor-controller: {image: piraeus-server, tag: v1.32.3}
  linstor-csi: {image: piraeus-csi, tag: v1.10.3}
  linstor-satellite: {image: piraeus-server, tag: v1.32.3}
  nfs-server: {image: piraeus-csi-nfs-server, tag: v1.10.3}
---
base: $SIDECARS
components:
  csi-attacher: {image: csi-attacher, tag: v4.10.0}
  csi-external-health-monitor-controller: {image: csi-external-health-monitor-controller, tag: v0.16.0}
  csi-livenessprobe: {image: livenessprobe, tag: v2.17.0}
  csi-node-driver-registrar: {image: csi-node-driver-registrar, tag: v2.15.0}
  csi-provisioner: {image: csi-provisioner, tag: v6.1.0}
  csi-resizer: {image: csi-resizer, tag: v2.0.0}
  csi-snapshotter: {image: csi-snapshotter, tag: v8.4.0}
