apiVersion: kubeadm.k8s.io/v1beta4
kind: InitConfiguration
bootstrapTokens: [{token: bench0.0123456789abcdef}]
certificateKey: "0000000000000000000000000000000000000000000000000000000000000000"
skipPhases: [preflight]
---
apiVersion: kubeadm.k8s.io/v1beta4
kind: ClusterConfiguration
kubernetesVersion: v$KUBERNETES
controlPlaneEndpoint: 10.0.0.10:6443
encryptionAlgorithm: ECDSA-P256
imageRepository: 10.0.0.1/registry.k8s.io
apiServer: {certSANs: [$BALANCER]}
dns: {imageRepository: 10.0.0.1/registry.k8s.io/coredns, imageTag: v$COREDNS}
etcd: {local: {imageTag: $ETCD}}
networking: {podSubnet: 10.128.0.0/11, serviceSubnet: 10.96.0.0/16}
---
apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
cgroupDriver: systemd
failSwapOn: false
imageGCHighThresholdPercent: 100
evictionHard: {nodefs.available: 0%, imagefs.available: 0%, nodefs.inodesFree: 0%}
---
apiVersion: kubeproxy.config.k8s.io/v1alpha1
kind: KubeProxyConfiguration
mode: nftables
oomScoreAdj: 0
conntrack: {maxPerCore: 0}
