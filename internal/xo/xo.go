// Package xo describes what Slipway uses of the official xenorchestra plugin: its tokens, and its properties as
// Go types. A field without omitempty is required, and one with the tag replaces makes a new resource when it changes.
package xo

// The plugin. A newer one may replace VMs, so the version is exact.
const (
	Package     = "xenorchestra"
	Version     = "2.4.0"
	DownloadURL = "github://api.github.com/vatesfr/pulumi-xenorchestra"
)

// VMToken is the type of a VM.
const VMToken = "xenorchestra:index/vm:Vm"

// GiB is in bytes, as all the plugin's sizes are.
const GiB = 1 << 30

// VM holds the inputs of a virtual machine.
type VM struct {
	NameLabel       string `json:"nameLabel"`
	NameDescription string `json:"nameDescription,omitempty"`
	Template        string `json:"template" replaces:"true"`
	// Firmware is bios unless it is given, whatever the template boots with.
	Firmware string `json:"hvmBootFirmware,omitempty"`
	// More CPUs than the VM began with, and any change of MemoryMax, halt it.
	CPUs      int     `json:"cpus"`
	MemoryMax float64 `json:"memoryMax"`
	MemoryMin int64   `json:"memoryMin,omitempty"`
	// Disks are matched with the VM's by their place in the list, and are deleted with the VM.
	Disks        []Disk    `json:"disks"`
	Networks     []Network `json:"networks"`
	AffinityHost string    `json:"affinityHost,omitempty"`
	AutoPoweron  bool      `json:"autoPoweron,omitempty"`
	Tags         []string  `json:"tags,omitempty"`
	// These two are sent only at creation. A later change succeeds and does nothing.
	CloudConfig        string `json:"cloudConfig,omitempty"`
	CloudNetworkConfig string `json:"cloudNetworkConfig,omitempty"`
}

// Disk is one of a VM's disks. A new size halts the VM, and a new repository fails.
type Disk struct {
	NameLabel  string  `json:"nameLabel"`
	Size       float64 `json:"size"`
	Repository string  `json:"srId"`
}

// Network is one of a VM's interfaces.
type Network struct {
	ID  string `json:"networkId"`
	MAC string `json:"macAddress,omitempty"`
	// ExpectedRange makes creation wait until the guest tools report an address in it.
	ExpectedRange string `json:"expectedIpCidr,omitempty"`
}

// VMState holds the outputs of a VM that Slipway reads.
type VMState struct {
	Disks []Disk `json:"disks"`
	// Addresses is empty until guest tools report.
	Addresses []string `json:"ipv4Addresses"`
}

// Function is the token of a look-up with its arguments and its result.
type Function[Args, Result any] string

// The look-ups. Those by name fail unless exactly one object has it.
const (
	GetPool       Function[Named, Object]      = "xenorchestra:index/getXoaPool:getXoaPool"
	GetHosts      Function[InPool, Hosts]      = "xenorchestra:index/getXoaHosts:getXoaHosts"
	GetNetwork    Function[Within, Object]     = "xenorchestra:index/getXoaNetwork:getXoaNetwork"
	GetTemplate   Function[Within, Template]   = "xenorchestra:index/getXoaTemplate:getXoaTemplate"
	GetRepository Function[Within, Repository] = "xenorchestra:index/getXoaStorageRepository:getXoaStorageRepository"
)

// Named asks for a pool.
type Named struct {
	NameLabel string `json:"nameLabel"`
}

// InPool asks for all of a pool's hosts.
type InPool struct {
	PoolID string `json:"poolId"`
}

// Within asks for an object of a pool.
type Within struct {
	NameLabel string `json:"nameLabel"`
	PoolID    string `json:"poolId,omitempty"`
}

// Object is a pool, a network or a host.
type Object struct {
	ID        string `json:"id"`
	NameLabel string `json:"nameLabel"`
}

// Hosts are a pool's, in no order.
type Hosts struct {
	Hosts []Object `json:"hosts"`
}

// Template is what VMs are cloned from.
type Template struct {
	ID       string `json:"id"`
	Firmware string `json:"bootFirmware"`
}

// Repository holds disks.
type Repository struct {
	ID string `json:"id"`
	// Container is the id of the one host that reaches it, or of the pool if it is shared.
	Container string `json:"container"`
}
