package resource

// Tokens of the resources that go with a VM of Xen Orchestra.
const (
	XenLayoutToken   = "slipway:xen:Layout"
	XenHandoverToken = "slipway:xen:Handover"
	XenLeaseToken    = "slipway:xen:Lease"
)

// XenLease follows a VM that has its address by DHCP. Its output "address" is the last that the guest tools
// reported, since they report none for a while after a restart.
type XenLease struct {
	Machine string `json:"machine"`
	VM      string `json:"vm"`
	Address string `json:"address"`
}

// XenHandover precedes a VM that runs etcd, and holds back its replacement until other members have the data.
type XenHandover struct {
	Stored
	Machine string `json:"machine"`
	// Replacing holds the VM's properties whose change replaces it.
	Replacing map[string]string `json:"replacing"`
}

// XenLayout precedes a VM and remembers what it was made of, which the program cannot. Its output is "origin":
// the first Origin for as long as the settings allow it. A new one replaces the VM, and so is refused while the VM Holds data.
type XenLayout struct {
	Machine string `json:"machine"`
	// Holds names the data that would go with the VM, if there is any.
	Holds string `json:"holds"`
	// Origin is what a VM made now would get.
	Origin XenOrigin `json:"origin"`
	// Template holds the name that Origin.Template was looked up by.
	Template XenChoice `json:"template"`
	// Hosts are those that the VM may stay on, and Repositories those that each of its disks may.
	Hosts        []string    `json:"hosts"`
	Repositories []XenChoice `json:"repositories"`
	// Birth holds, by config key, whatever else only a new VM can be given.
	Birth map[string]string `json:"birth"`
}

// XenChoice is what a config key allows.
type XenChoice struct {
	Key     string   `json:"key"`
	Allowed []string `json:"allowed"`
}

// XenOrigin is what a VM is made of. Objects go by their ids.
type XenOrigin struct {
	Template     string   `json:"template"`
	Firmware     string   `json:"firmware"`
	Host         string   `json:"host"`
	Repositories []string `json:"repositories"`
	// CloudConfig names the disks' repositories too, so that new ones replace the VM.
	CloudConfig   string `json:"cloudConfig"`
	NetworkConfig string `json:"networkConfig"`
	// Padded flips with each change of CPUs, and adds a little memory. Only new memory is sure to halt a VM,
	// and a machine must restart for its kubelet to count the CPUs and for its drained node to come back.
	CPUs   int  `json:"cpus"`
	Padded bool `json:"padded"`
}
