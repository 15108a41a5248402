// Package release names the upstream programs and images that machines run: their versions,
// where they are published, and how their archives are laid out. The agent installs from these
// descriptions and the kit builds its mirror from them, so the two cannot drift apart.
package release

import (
	"path"
	"strings"
)

// Versions holds one version per component, without a leading "v".
type Versions struct {
	Kubernetes string `json:"kubernetes"`
	Etcd       string `json:"etcd"`
	Containerd string `json:"containerd"`
	Runc       string `json:"runc"`
	CNIPlugins string `json:"cniPlugins"`
	Flannel    string `json:"flannel"`
	CoreDNS    string `json:"coredns"`
}

// Defaults are the versions that the kit is pinned to. Only the local cloud defaults Kubernetes.
var Defaults = Versions{
	Kubernetes: "1.34.3",
	Etcd:       "3.6.17",
	Containerd: "2.3.7",
	Runc:       "1.4.1",
	CNIPlugins: "1.10.0",
	Flannel:    "0.28.11",
	CoreDNS:    "1.15.0",
}

// KitKubernetes lists the Kubernetes versions that the kit can serve.
var KitKubernetes = append([]string{"1.33.4", "1.34.0", "1.34.3"}, BuiltKubernetes...)

// BuiltKubernetes lists those of them that it must compile, which takes long.
var BuiltKubernetes = []string{"1.36.3"}

// PauseImage is the sandbox image of every pod.
const PauseImage = "registry.k8s.io/pause:3.10"

// FlannelImage holds flanneld at /opt/bin/flanneld.
func FlannelImage(version string) string { return "ghcr.io/flannel-io/flannel:v" + version }

// CoreDNSImage holds CoreDNS at /coredns.
func CoreDNSImage(version string) string { return "registry.k8s.io/coredns/coredns:v" + version }

// Artifact is one upstream download.
type Artifact struct {
	Name    string
	Version string
	// Path is the download's address without "https://". A mirror serves it at the same path.
	Path string
	// SumPath is the published list of SHA-256 sums that covers it.
	SumPath string
	// Members are the programs to take from a gzipped tar. Empty means the download is the program.
	Members []string
}

// Programs returns the file names that installing a leaves behind.
func (a Artifact) Programs() []string {
	if len(a.Members) == 0 {
		return []string{a.Name}
	}
	names := make([]string, len(a.Members))
	for i, m := range a.Members {
		names[i] = path.Base(m)
	}
	return names
}

// URL returns the address of an artifact's Path or SumPath: upstream, or under mirror if that is set.
func URL(mirror, p string) string {
	if mirror == "" {
		return "https://" + p
	}
	return strings.TrimSuffix(mirror, "/") + "/" + p
}

// Kubernetes describes one Kubernetes program, such as "kubelet".
func Kubernetes(program, version, arch string) Artifact {
	p := "dl.k8s.io/release/v" + version + "/bin/linux/" + arch + "/" + program
	return Artifact{Name: program, Version: version, Path: p, SumPath: p + ".sha256"}
}

// Etcd describes the etcd server and its offline tool.
func Etcd(version, arch string) Artifact {
	dir, top := github("etcd-io/etcd", version), "etcd-v"+version+"-linux-"+arch
	return Artifact{
		Name: "etcd", Version: version, Path: dir + top + ".tar.gz", SumPath: dir + "SHA256SUMS",
		Members: []string{top + "/etcd", top + "/etcdutl"},
	}
}

// Containerd describes the static build, which runs whatever the machine's C library.
func Containerd(version, arch string) Artifact {
	p := github("containerd/containerd", version) + "containerd-static-" + version + "-linux-" + arch + ".tar.gz"
	return Artifact{
		Name: "containerd", Version: version, Path: p, SumPath: p + ".sha256sum",
		Members: []string{"bin/containerd", "bin/containerd-shim-runc-v2"},
	}
}

// Runc describes the container runtime.
func Runc(version, arch string) Artifact {
	dir := github("opencontainers/runc", version)
	return Artifact{Name: "runc", Version: version, Path: dir + "runc." + arch, SumPath: dir + "runc.sha256sum"}
}

// CNIPlugins describes the reference plugins that the pod network is built from.
func CNIPlugins(version, arch string) Artifact {
	p := github("containernetworking/plugins", version) + "cni-plugins-linux-" + arch + "-v" + version + ".tgz"
	return Artifact{
		Name: "cni-plugins", Version: version, Path: p, SumPath: p + ".sha256",
		Members: []string{"./bridge", "./host-local", "./loopback", "./portmap"},
	}
}

// NodePrograms are the Kubernetes programs of every node.
var NodePrograms = []string{"kubelet", "kube-proxy"}

// ControlPlanePrograms are those that a control-plane machine runs besides.
var ControlPlanePrograms = []string{"kube-apiserver", "kube-controller-manager", "kube-scheduler"}

// Artifacts returns every download that a cluster of these versions needs on one architecture.
func (v Versions) Artifacts(arch string) []Artifact {
	all := []Artifact{Etcd(v.Etcd, arch), Containerd(v.Containerd, arch), Runc(v.Runc, arch), CNIPlugins(v.CNIPlugins, arch)}
	for _, programs := range [][]string{NodePrograms, ControlPlanePrograms} {
		for _, p := range programs {
			all = append(all, Kubernetes(p, v.Kubernetes, arch))
		}
	}
	return all
}

// Images returns every image that a cluster of these versions needs.
func (v Versions) Images() []string {
	return []string{PauseImage, FlannelImage(v.Flannel), CoreDNSImage(v.CoreDNS)}
}

func github(repo, version string) string {
	return "github.com/" + repo + "/releases/download/v" + version + "/"
}
