apiVersion: v1
kind: ServiceAccount
metadata: {name: flannel, namespace: kube-system}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: flannel}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "system:node"}
subjects: [{kind: ServiceAccount, name: flannel, namespace: kube-system}]
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: flannel, namespace: kube-system}
spec:
  selector: {matchLabels: {app: flannel}}
  template:
    metadata: {labels: {app: flannel}}
    spec:
      hostNetwork: true
      serviceAccountName: flannel
      tolerations: [{operator: Exists}]
      containers:
      - name: flannel
        image: 10.0.0.1/ghcr.io/flannel-io/flannel:v$FLANNEL
        args: [--kube-subnet-mgr, --net-config-path=/run/flannel/network.json, --ip-masq=false, --iptables-forward-rules=false]
        env:
        - {name: NODE_NAME, valueFrom: {fieldRef: {fieldPath: spec.nodeName}}}
        # So that it need not wait for kube-proxy.
        - {name: KUBERNETES_SERVICE_HOST, value: 10.0.0.10}
        - {name: KUBERNETES_SERVICE_PORT, value: "6443"}
        securityContext: {capabilities: {add: [NET_ADMIN, NET_RAW]}}
        volumeMounts: [{name: run, mountPath: /run/flannel}]
      volumes: [{name: run, hostPath: {path: /run/flannel}}]
