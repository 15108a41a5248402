package components

import (
	"net/netip"

	"github.com/slipway/slipway/components/addons"
)

// Limits of one cluster. Those of etcd and the control plane stand in their settings.
const (
	MaxPools = 100
	MaxNodes = 5000
)

// Settings is the cloud-neutral config of a cluster. A zero value means the default.
type Settings struct {
	Name         string                      `json:"name" doc:"Names the cluster and prefixes what is made for it. Default: the stack's name."`
	Protect      *bool                       `json:"protect" doc:"Refuse to destroy the cluster. Default: true, except on local."`
	Kubernetes   KubernetesSettings          `json:"kubernetes"`
	Versions     VersionSettings             `json:"versions" doc:"Versions of the other components. Default: those that this release of Slipway is tested with."`
	Mirror       MirrorSettings              `json:"mirror" doc:"Where machines download from instead of upstream."`
	CNI          string                      `json:"cni" enum:"flannel,cilium,none" default:"flannel" doc:"The pod network. With none, you install your own and the update ends when nodes have registered."`
	Network      NetworkSettings             `json:"network"`
	API          APISettings                 `json:"api"`
	SSH          *SSHSettings                `json:"ssh" needs:"ssh" doc:"Opens SSH. Default: no key and no open port. On a LAN, also how Slipway logs in."`
	DNS          *DNSSettings                `json:"dns" needs:"dns" doc:"Makes DNS records for the API, and on xen and ssh for every machine."`
	Tags         map[string]string           `json:"tags" needs:"tags" doc:"Put on everything that the cloud can tag."`
	Pki          PkiSettings                 `json:"pki"`
	Etcd         EtcdSettings                `json:"etcd"`
	ControlPlane ControlPlaneSettings        `json:"controlPlane"`
	NodePools    map[string]NodePoolSettings `json:"nodePools" doc:"Workers, by pool name. With no pool, pods run on the control plane."`
	Addons       addons.Settings             `json:"addons" doc:"What makes the cluster ready for applications. Pulumi needs a route to the API to install them."`
}

// KubernetesSettings configures Kubernetes itself.
type KubernetesSettings struct {
	Version Version      `json:"version" doc:"Required, except on local."`
	Flags   FlagSettings `json:"flags" doc:"Extra flags per component, by name without dashes. They override Slipway's own."`
	Logs    LogSettings  `json:"logs" doc:"Rotation of container logs."`
}

// FlagSettings holds extra flags per component.
type FlagSettings struct {
	APIServer         map[string]string `json:"apiServer" numbers:"true"`
	ControllerManager map[string]string `json:"controllerManager" numbers:"true"`
	Scheduler         map[string]string `json:"scheduler" numbers:"true"`
	Kubelet           map[string]string `json:"kubelet" numbers:"true"`
	Proxy             map[string]string `json:"proxy" numbers:"true"`
}

// LogSettings configures the rotation of container logs.
type LogSettings struct {
	MaxSizeMiB int `json:"maxSizeMiB" default:"50" min:"1" max:"10240" doc:"Size at which a container's log is rotated."`
	MaxFiles   int `json:"maxFiles" default:"5" min:"2" max:"1000" doc:"Files kept per container."`
}

// VersionSettings overrides the versions of what runs beside Kubernetes.
type VersionSettings struct {
	Etcd       Version `json:"etcd" doc:"A 3.6 release."`
	Containerd Version `json:"containerd" doc:"2.1 or a later 2.x release."`
	Runc       Version `json:"runc"`
	CNIPlugins Version `json:"cniPlugins" doc:"1.7 or later."`
	Flannel    Version `json:"flannel"`
	CoreDNS    Version `json:"coredns"`
}

// MirrorSettings replaces upstream as the source of downloads.
type MirrorSettings struct {
	Files  string `json:"files" doc:"URL that serves <upstream host>/<upstream path>, for programs and their checksum files."`
	Images string `json:"images" doc:"URL of a registry that holds <upstream registry>/<repository>, for Slipway's own images."`
}

// SSHSettings opens SSH to every machine.
type SSHSettings struct {
	AllowFrom []netip.Prefix `json:"allowFrom" doc:"Ranges that may connect. Required, except on a LAN, where SSH stays open to all without it."`
	PublicKey string         `json:"publicKey" doc:"An authorized_keys line. Default: a generated key, in the output sshPrivateKey."`
	SSHAccess
}

// DNSSettings names the API.
type DNSSettings struct {
	Name       string `json:"name" doc:"The cluster's domain, on AWS a private zone to make. The API is api.<name>."`
	PublicZone string `json:"publicZone" doc:"An existing public zone that gets the record too."`
	DynamicDNS
}

// Shape is the hardware and image of a group of machines.
type Shape struct {
	Size         string `json:"size" doc:"small, medium, large or the cloud's own type. Default: small for etcd, else medium."`
	CPUs         int    `json:"cpus" needs:"flexible" min:"1" max:"1024" doc:"Virtual CPUs, instead of the size's."`
	MemoryGiB    int    `json:"memoryGiB" needs:"flexible" min:"1" max:"16384" doc:"Memory, instead of the size's."`
	DiskGiB      int    `json:"diskGiB" needs:"disks" min:"10" max:"16384" doc:"Size of the system disk."`
	DiskType     string `json:"diskType" needs:"disks" doc:"The cloud's type of disk."`
	DiskIOPS     int    `json:"diskIops" needs:"disks" min:"100" max:"256000" doc:"Provisioned operations per second."`
	Image        string `json:"image" doc:"A Debian or Ubuntu image, in the cloud's terms. Changing it replaces the machines, one at a time."`
	Architecture string `json:"architecture" needs:"existing" enum:"amd64,arm64" doc:"That of existing machines. Default: amd64."`
}
