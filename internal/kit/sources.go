package kit

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/slipway/slipway/internal/release"
)

var exactVersion = regexp.MustCompile(`^\d+\.\d+\.\d+(-[0-9A-Za-z.]+)?$`)

func checkVersions(v release.Versions) error {
	if !slices.Contains(release.KitKubernetes, v.Kubernetes) {
		return fmt.Errorf("the kit cannot serve Kubernetes %q; use one of %s", v.Kubernetes, strings.Join(release.KitKubernetes, ", "))
	}
	for name, version := range map[string]string{
		"etcd": v.Etcd, "containerd": v.Containerd, "runc": v.Runc, "the CNI plugins": v.CNIPlugins, "flannel": v.Flannel, "CoreDNS": v.CoreDNS,
	} {
		if !exactVersion.MatchString(version) {
			return fmt.Errorf("the kit cannot serve version %q of %s; name one release, such as 1.2.3", version, name)
		}
	}
	return nil
}

// artifactSource says where the programs of an upstream download come from.
func artifactSource(a release.Artifact) (source, error) {
	switch {
	case strings.HasPrefix(a.Name, "kube"):
		return kubernetes(a.Name, a.Version), nil
	case a.Name == "runc":
		return condaPackage{name: "runc", version: a.Version}, nil
	case a.Name == "etcd":
		return etcd(a.Version), nil
	case a.Name == "containerd":
		return containerd(a.Version), nil
	case a.Name == "cni-plugins":
		return cniPlugins(a.Version), nil
	}
	return nil, fmt.Errorf("the kit has no source for %s", a.Name)
}

// An imageSource is an image that holds one program, and runs it.
type imageSource struct {
	source
	program, user string
}

func imageSources(v release.Versions) map[string]imageSource {
	return map[string]imageSource{
		release.PauseImage:              {pause(), "/pause", "65535:65535"},
		release.FlannelImage(v.Flannel): {flannel(v.Flannel), "/opt/bin/flanneld", ""},
		release.CoreDNSImage(v.CoreDNS): {coreDNS(v.CoreDNS), "/coredns", ""},
	}
}

func etcd(version string) goBuild {
	const repo = "go.etcd.io/etcd/"
	return goBuild{
		name: "etcd", version: version, pinned: "machine",
		modules: []string{
			repo + "server/v3", repo + "etcdutl/v3", repo + "api/v3", repo + "pkg/v3", repo + "client/v3", repo + "client/pkg/v3",
		},
		programs: map[string]string{"etcd": repo + "server/v3", "etcdutl": repo + "etcdutl/v3"},
	}
}

func containerd(version string) goBuild {
	const module = "github.com/containerd/containerd/v2"
	return goBuild{
		name: "containerd", version: version, pinned: "machine", modules: []string{module},
		programs: map[string]string{
			"containerd":              module + "/cmd/containerd",
			"containerd-shim-runc-v2": module + "/cmd/containerd-shim-runc-v2",
		},
		tags:  "no_btrfs,no_devmapper,no_zfs,no_tracing,no_rdt,nri_no_wasm",
		stamp: module + "/version.Version=v" + version,
	}
}

func cniPlugins(version string) goBuild {
	const module = "github.com/containernetworking/plugins"
	return goBuild{
		name: "cni-plugins", version: version, pinned: "machine", modules: []string{module},
		programs: map[string]string{
			"bridge":     module + "/plugins/main/bridge",
			"host-local": module + "/plugins/ipam/host-local",
			"loopback":   module + "/plugins/main/loopback",
			"portmap":    module + "/plugins/meta/portmap",
		},
		stamp: module + "/pkg/utils/buildversion.BuildVersion=v" + version,
	}
}

func flannel(version string) goBuild {
	const module = "github.com/flannel-io/flannel"
	return goBuild{
		name: "flannel", version: version, pinned: "machine", modules: []string{module},
		programs: map[string]string{"flanneld": "./trimmed"},
		stamp:    module + "/pkg/version.Version=v" + version,
		// Local machines use neither backend: one needs a cloud's SDK, and the other cgo.
		without: []string{module + "/pkg/backend/tencentvpc", module + "/pkg/backend/udp"},
	}
}

func coreDNS(version string) goBuild {
	return goBuild{
		name: "coredns", version: version, pinned: "machine", modules: []string{"github.com/coredns/coredns"},
		programs: map[string]string{"coredns": "./coredns"},
	}
}

func pause() goBuild {
	return goBuild{name: "pause", version: "1", pinned: "machine", programs: map[string]string{"pause": "./pause"}}
}
