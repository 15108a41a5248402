package spec

// Where a machine's user data puts things.
const (
	AgentPath     = "/usr/local/bin/slipway-node"
	BootPath      = "/etc/slipway/boot.json"
	AgentUnitPath = "/etc/systemd/system/slipway-node.service"
	// FetchPath is the cloud's shell script that downloads the agent to the file named by its argument.
	FetchPath = "/etc/slipway/fetch-agent"
)

// Module is the one that the agent and the provider are built from.
const Module = "github.com/slipway/slipway"

// AgentToolchain is exact, since another Go would give another binary and roll it out to every machine.
const AgentToolchain = "go1.26.8"

// EtcdVolumePath is where the etcd volume is mounted.
const EtcdVolumePath = "/var/lib/etcd"

// Boot is all that a machine is told at creation. It never changes and holds no secret.
type Boot struct {
	// Store is the store's URL. Its scheme also says which cloud the machine is in.
	Store   string `json:"store"`
	Cluster string `json:"cluster"`
	Group   Group  `json:"group"`
	// Name is empty in a scaling group, where the cloud derives it.
	Name string `json:"name,omitempty"`
}

// AgentUnit fetches the agent once and keeps it running. It is part of user data: changing it replaces machines.
const AgentUnit = `[Unit]
Description=Slipway node agent
Wants=network-online.target
After=network-online.target
StartLimitIntervalSec=0

[Service]
ExecStartPre=/bin/sh -ec 'a=` + AgentPath + `; test -x $$a || { sh ` + FetchPath + ` $$a.new; chmod 755 $$a.new; sync $$a.new; mv $$a.new $$a; }'
ExecStart=` + AgentPath + `
TimeoutStartSec=10min
Restart=always
RestartSec=1

[Install]
WantedBy=multi-user.target
`
