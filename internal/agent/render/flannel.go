package render

import (
	"cmp"
	"fmt"
	"net/netip"
	"path"
	"strconv"
	"strings"

	"github.com/slipway/slipway/internal/agent/service"
	"github.com/slipway/slipway/internal/release"
	"github.com/slipway/slipway/internal/spec"
)

const (
	// FlannelLease is where flannel writes the node's range and MTU once its device is up.
	FlannelLease = "/run/flannel/subnet.env"
	// CNIConfigPath makes the node ready by existing.
	CNIConfigPath = "/etc/cni/net.d/10-flannel.conflist"
)

// Flannel describes flanneld, as a static pod with the node's own certificate. So it is upgraded
// with its node, and unlike a DaemonSet's account it can change no other. nodeUID is that of the
// Node, which flannel must annotate again if it is new.
func (m Machine) Flannel(nodeUID string) service.Service {
	s := &builder{service.Service{Name: "flannel", Version: m.Versions.Flannel, Health: "file://" + FlannelLease, Epoch: nodeUID + m.epoch(), Files: map[string]string{}}}
	config := s.kubeconfig(m, spec.ProxyPort, NodeCertificate)
	command := []string{
		"/opt/bin/flanneld", "--kube-subnet-mgr", "--kubeconfig-file=" + config, "--iface=" + m.Self.Address.String(),
		"--net-config-path=" + s.file("network.json", fmt.Sprintf(`{"Network": %q, "Backend": {"Type": %q}}`, m.Network.Pods, m.Network.Flannel)),
		"--ip-masq=false", "--iptables-forward-rules=false", // see nodeRules
	}
	image := m.Mirror.Image(release.FlannelImage(s.Version))
	// The name follows the content. A kubelet starts no static pod until the last of that name has ended,
	// which takes it two minutes if it has itself just started.
	s.Files[staticPods+"/flannel.yaml"] = fmt.Sprintf(`apiVersion: v1
kind: Pod
metadata:
  name: flannel-%s
  namespace: kube-system
  labels: {app: flannel}
spec:
  hostNetwork: true
  priorityClassName: system-node-critical
  priority: 2000001000
  terminationGracePeriodSeconds: 2
  containers:
  - name: flannel
    image: %s
    command: %s
    env: [{name: NODE_NAME, value: %q}]
    resources: {requests: {cpu: 50m, memory: 50Mi}}
    securityContext: {capabilities: {add: [NET_ADMIN, NET_RAW]}}
    volumeMounts:
    - {name: config, mountPath: %[5]q, readOnly: true}
    - {name: certificate, mountPath: %[6]q, readOnly: true}
    - {name: run, mountPath: %[7]q}
  volumes:
  - {name: config, hostPath: {path: %[5]q}}
  - {name: certificate, hostPath: {path: %[6]q}}
  - {name: run, hostPath: {path: %[7]q, type: DirectoryOrCreate}}
`, spec.Digest([]byte(nodeUID + Quote(s.Files) + Quote(command) + image))[:8], Quote(image), Quote(command), m.Self.Name,
		path.Dir(config), path.Dir(NodeCertificate), path.Dir(FlannelLease))
	return s.Service
}

// CNIConfig returns the pod network's config for the content of FlannelLease.
func (m Machine) CNIConfig(lease string) (string, error) {
	values := map[string]string{}
	for line := range strings.FieldsSeq(lease) {
		key, value, _ := strings.Cut(line, "=")
		values[key] = value
	}
	subnet, subnetErr := netip.ParsePrefix(values["FLANNEL_SUBNET"])
	mtu, mtuErr := strconv.Atoi(values["FLANNEL_MTU"])
	if err := cmp.Or(subnetErr, mtuErr); err != nil {
		return "", fmt.Errorf("%s: %w", FlannelLease, err)
	}
	if m.Network.MTU > mtu {
		return "", fmt.Errorf("slipway:network.mtu is %d: this machine's network carries at most %d for pods", m.Network.MTU, mtu)
	}
	return fmt.Sprintf(`{"name": "flannel", "cniVersion": "1.0.0", "plugins": [
  {"type": "bridge", "bridge": "cni0", "isDefaultGateway": true, "forceAddress": true, "hairpinMode": true, "mtu": %d,
   "ipam": {"type": "host-local", "dataDir": "/run/cni/networks", "ranges": [[{"subnet": %q}]]}},
  {"type": "portmap", "backend": "nftables", "capabilities": {"portMappings": true}}
]}
`, cmp.Or(m.Network.MTU, mtu), subnet.Masked()), nil
}
