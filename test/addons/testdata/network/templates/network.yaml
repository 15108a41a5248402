# A pod network for one node.
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: network}
spec:
  selector:
    matchLabels: {app: network}
  template:
    metadata:
      labels: {app: network}
    spec:
      hostNetwork: true
      tolerations: [{operator: Exists}]
      containers:
        - name: shell
          image: {{ .Values.shell | quote }}
          args: [-c, 'sleep 15; echo "$CONFIG" > /config/10-test.conflist; sleep 9999']
          env:
            - name: CONFIG
              value: >-
                {"name": "test", "cniVersion": "1.0.0",
                "plugins": [{"type": "bridge", "isDefaultGateway": true, "ipam": {"type": "host-local", "subnet": "10.128.0.0/24"}}]}
          volumeMounts: [{name: config, mountPath: /config}]
      volumes: [{name: config, hostPath: {path: /etc/cni/net.d, type: DirectoryOrCreate}}]
