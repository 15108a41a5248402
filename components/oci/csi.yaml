apiVersion: storage.k8s.io/v1
kind: CSIDriver
metadata: {name: blockvolume.csi.oraclecloud.com}
spec: {fsGroupPolicy: File}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: oci-csi, namespace: kube-system}
data: {config.yaml: $CONFIG}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: oci-csi-controller, namespace: kube-system}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: "slipway:oci-csi-controller"}
rules:
  - {apiGroups: [""], resources: [nodes, pods, serviceaccounts], verbs: [get, list, watch]}
  - {apiGroups: [""], resources: [persistentvolumes], verbs: [get, list, watch, create, patch, delete]}
  - {apiGroups: [""], resources: [persistentvolumeclaims], verbs: [get, list, watch, update]}
  - {apiGroups: [""], resources: [persistentvolumeclaims/status], verbs: [patch]}
  - {apiGroups: ["", events.k8s.io], resources: [events], verbs: [list, watch, create, update, patch]}
  - {apiGroups: [storage.k8s.io], resources: [csinodes, storageclasses, volumeattributesclasses], verbs: [get, list, watch]}
  - {apiGroups: [storage.k8s.io], resources: [volumeattachments, volumeattachments/status], verbs: [get, list, watch, patch]}
  - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [create]}
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames:
      - blockvolume-csi-oraclecloud-com
      - external-attacher-leader-blockvolume-csi-oraclecloud-com
      - external-resizer-blockvolume-csi-oraclecloud-com
    verbs: [get, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: "slipway:oci-csi-controller"}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "slipway:oci-csi-controller"}
subjects: [{kind: ServiceAccount, name: oci-csi-controller, namespace: kube-system}]
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: oci-csi-controller, namespace: kube-system}
spec:
  selector:
    matchLabels: {k8s-app: oci-csi-controller}
  template:
    metadata:
      labels: {k8s-app: oci-csi-controller}
      annotations: {slipway.io/config: $DIGEST, slipway.io/authority: $AUTHORITY}
    spec:
      # Only the host's network reaches the control plane's credentials.
      hostNetwork: true
      nodeSelector: {node-role.kubernetes.io/control-plane: ""}
      tolerations: [{operator: Exists}]
      priorityClassName: system-cluster-critical
      serviceAccountName: oci-csi-controller
      containers:
        - name: driver
          image: $DRIVER
          # It always serves file storage too, on a socket that nothing uses.
          command: [/usr/local/bin/oci-csi-controller-driver, --endpoint=unix:///csi/csi.sock, --fss-csi-endpoint=unix:///csi/unused.sock]
          volumeMounts: [{name: socket, mountPath: /csi}, {name: config, mountPath: /etc/oci, readOnly: true}]
        - name: provisioner
          image: $PROVISIONER
          args: [--csi-address=/csi/csi.sock, --leader-election, --timeout=120s, --volume-name-prefix=csi, --default-fstype=ext4]
          volumeMounts: [{name: socket, mountPath: /csi}]
        - name: attacher
          image: $ATTACHER
          args: [--csi-address=/csi/csi.sock, --leader-election, --timeout=120s]
          volumeMounts: [{name: socket, mountPath: /csi}]
        - name: resizer
          image: $RESIZER
          args: [--csi-address=/csi/csi.sock, --leader-election, --timeout=120s]
          volumeMounts: [{name: socket, mountPath: /csi}]
      volumes: [{name: socket, emptyDir: {}}, {name: config, configMap: {name: oci-csi}}]
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: oci-csi-node, namespace: kube-system}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: "slipway:oci-csi-node"}
rules:
  - {apiGroups: [""], resources: [nodes], verbs: [get]}
  - {apiGroups: [""], resources: [configmaps], resourceNames: [oci-csi-config], verbs: [get]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: "slipway:oci-csi-node"}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "slipway:oci-csi-node"}
subjects: [{kind: ServiceAccount, name: oci-csi-node, namespace: kube-system}]
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: oci-csi-node, namespace: kube-system}
spec:
  selector:
    matchLabels: {k8s-app: oci-csi-node}
  template:
    metadata:
      labels: {k8s-app: oci-csi-node}
      annotations: {slipway.io/authority: $AUTHORITY}
    spec:
      hostNetwork: true
      tolerations: [{operator: Exists}]
      priorityClassName: system-node-critical
      serviceAccountName: oci-csi-node
      containers:
        - name: driver
          image: $DRIVER
          command: [/usr/local/bin/oci-csi-node-driver, --endpoint=unix:///csi/csi.sock, --fss-csi-driver-enabled=false, "--nodeid=$(NODE)"]
          env:
            - {name: NODE, valueFrom: {fieldRef: {fieldPath: spec.nodeName}}}
          securityContext: {privileged: true}
          volumeMounts:
            - {name: socket, mountPath: /csi}
            - {name: kubelet, mountPath: /var/lib/kubelet, mountPropagation: Bidirectional}
            - {name: devices, mountPath: /dev}
            - {name: host, mountPath: /host, mountPropagation: HostToContainer}
        - name: registrar
          image: $REGISTRAR
          args: [--csi-address=/csi/csi.sock, --kubelet-registration-path=/var/lib/kubelet/plugins/blockvolume.csi.oraclecloud.com/csi.sock]
          volumeMounts: [{name: socket, mountPath: /csi}, {name: registry, mountPath: /registration}]
      volumes:
        - {name: socket, hostPath: {path: /var/lib/kubelet/plugins/blockvolume.csi.oraclecloud.com, type: DirectoryOrCreate}}
        - {name: registry, hostPath: {path: /var/lib/kubelet/plugins_registry, type: DirectoryOrCreate}}
        - {name: kubelet, hostPath: {path: /var/lib/kubelet}}
        - {name: devices, hostPath: {path: /dev}}
        - {name: host, hostPath: {path: /}}
