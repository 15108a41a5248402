package spec

import (
	"net/netip"
	"path"
	"strings"
)

// StoreMirror, as Mirror.Files, makes machines download from the store, under MirrorPrefix.
const StoreMirror = "store"

// Mirror replaces upstream as the source of downloads. Both serve upstream's host and path below them.
type Mirror struct {
	Files  string `json:"files,omitempty"`
	Images string `json:"images,omitempty"`
}

// Image returns the name under which an upstream image is pulled.
func (m Mirror) Image(upstream string) string {
	if _, place, ok := strings.Cut(m.Images, "://"); ok {
		return path.Join(place, upstream)
	}
	return upstream
}

// Network describes pod and Service networking.
type Network struct {
	Pods     netip.Prefix `json:"pods"`
	Services netip.Prefix `json:"services"`
	Domain   string       `json:"domain"`
	// Flannel is its backend, or empty when the user brings a CNI.
	Flannel string `json:"flannel,omitempty"`
	// Addon says that an add-on is the CNI, so that nodes must become ready as they do with flannel.
	Addon bool `json:"addon,omitempty"`
	// MTU is that of pods, or zero to derive it from each machine's interface.
	MTU int `json:"mtu,omitempty"`
}

// Managed reports whether the pod network is Slipway's to bring.
func (n Network) Managed() bool { return n.Flannel != "" || n.Addon }

// APIAddress is the address of the kubernetes Service.
func (n Network) APIAddress() netip.Addr { return Host(n.Services, 1) }

// DNSAddress is the address of the cluster's DNS Service.
func (n Network) DNSAddress() netip.Addr { return Host(n.Services, 10) }

// Cloud is what a cloud adds to Kubernetes.
type Cloud struct {
	// Controller says that an external cloud controller initialises nodes.
	Controller bool `json:"controller,omitempty"`
	// Manifests are YAML documents that the control plane keeps applied.
	Manifests []string `json:"manifests,omitempty"`
	// Registries are the kubelet image patterns that a machine's own identity may pull from.
	Registries []string `json:"registries,omitempty"`
	// Issuer is a further issuer of service accounts' tokens to accept. Issuing has new tokens name it.
	Issuer  string `json:"issuer,omitempty"`
	Issuing bool   `json:"issuing,omitempty"`
}
