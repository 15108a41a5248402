apiVersion: v1
kind: ServiceAccount
metadata: {name: cloud-controller-manager, namespace: kube-system}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: "slipway:cloud-controller-manager"}
rules:
  - {apiGroups: [""], resources: [nodes], verbs: [get, list, watch, update, patch, delete]}
  - {apiGroups: [""], resources: [services], verbs: [get, list, watch, update, patch]}
  - {apiGroups: [""], resources: [nodes/status, services/status], verbs: [update, patch]}
  - {apiGroups: ["", events.k8s.io], resources: [events], verbs: [create, update, patch]}
  - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [create]}
  - {apiGroups: [coordination.k8s.io], resources: [leases], resourceNames: [cloud-controller-manager], verbs: [get, update]}
{{- range .Rules}}
  - {{.}}
{{- end}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: "slipway:cloud-controller-manager"}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "slipway:cloud-controller-manager"}
subjects: [{kind: ServiceAccount, name: cloud-controller-manager, namespace: kube-system}]
{{- if .Config}}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: {{.Cloud}}-cloud-controller-manager, namespace: kube-system}
data: {config.yaml: {{printf "%q" .Config}}}
{{- end}}
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: {{.Cloud}}-cloud-controller-manager, namespace: kube-system}
spec:
  selector:
    matchLabels: {k8s-app: {{.Cloud}}-cloud-controller-manager}
  template:
    metadata:
      labels: {k8s-app: {{.Cloud}}-cloud-controller-manager}
{{- if .Config}}
      annotations: {slipway.io/config: "{{.Digest}}"}
{{- end}}
    spec:
      # Only the host's network reaches the role's credentials, and it works before any node is initialised.
      hostNetwork: true
      nodeSelector: {node-role.kubernetes.io/control-plane: ""}
      tolerations: [{operator: Exists}]
      priorityClassName: system-cluster-critical
      serviceAccountName: cloud-controller-manager
      containers:
        - name: controller
          image: {{printf "%q" .Image}}
{{- if .Command}}
          command: [{{.Command}}]
{{- end}}
          args: [--cloud-provider={{.Cloud}}, --configure-cloud-routes=false, --secure-port=0{{if .Config}}, --cloud-config=/etc/cloud/config.yaml{{end}}]
          env:
            - {name: KUBERNETES_SERVICE_HOST, value: 127.0.0.1}
            - {name: KUBERNETES_SERVICE_PORT, value: "{{.Port}}"}
          resources:
            requests: {cpu: 50m, memory: 64Mi}
          securityContext:
            runAsUser: 65532
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
            seccompProfile: {type: RuntimeDefault}
{{- if .Config}}
          volumeMounts: [{name: config, mountPath: /etc/cloud, readOnly: true}]
      volumes: [{name: config, configMap: {name: {{.Cloud}}-cloud-controller-manager}}]
{{- end}}
