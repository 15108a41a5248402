apiVersion: v1
kind: ServiceAccount
metadata: {name: network-policy, namespace: kube-system}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: "slipway:network-policy"}
rules:
  - {apiGroups: [""], resources: [namespaces, pods], verbs: [list, watch]}
  - {apiGroups: [networking.k8s.io], resources: [networkpolicies], verbs: [list, watch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: "slipway:network-policy"}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "slipway:network-policy"}
subjects: [{kind: ServiceAccount, name: network-policy, namespace: kube-system}]
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: network-policy, namespace: kube-system}
spec:
  selector:
    matchLabels: {k8s-app: network-policy}
  template:
    metadata:
      labels: {k8s-app: network-policy}
      annotations: $ANNOTATIONS
    spec:
      hostNetwork: true
      tolerations: [{operator: Exists}]
      priorityClassName: system-node-critical
      serviceAccountName: network-policy
      containers:
        - name: controller
          image: $IMAGE
          command: [/bin/netpol, "--hostname-override=$(NODE)", "--metrics-bind-address=127.0.0.1:9080"]
          env:
            - {name: NODE, valueFrom: {fieldRef: {fieldPath: spec.nodeName}}}
          resources:
            requests: {cpu: 50m, memory: 50Mi}
          securityContext: {privileged: true}
          # containerd tells it a new pod's address before the API does.
          volumeMounts:
            - {name: nri, mountPath: /var/run/nri}
            - {name: namespaces, mountPath: /var/run/netns, mountPropagation: HostToContainer}
      volumes:
        - {name: nri, hostPath: {path: /var/run/nri}}
        - {name: namespaces, hostPath: {path: /var/run/netns, type: DirectoryOrCreate}}
