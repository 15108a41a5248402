package host

import (
	"context"
	_ "embed" // for container.sh
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/slipway/slipway/internal/cloud/local"
	"github.com/slipway/slipway/internal/spec"
)

//go:embed container.sh
var containerScript string

const containerUnit = `[Unit]
Description=Make this container fit for a kubelet
DefaultDependencies=no
Before=sysinit.target

[Service]
Type=oneshot
RemainAfterExit=yes
ExecStart=/bin/sh /etc/slipway/container.sh
`

// WriteFiles puts files on the disk of a machine that is not running, by their paths inside it.
// Units among them are enabled.
func (s Site) WriteFiles(machine string, files map[string]string) error {
	upper := filepath.Join(s.MachineDir(machine), "disk", "upper")
	var errs []error
	for name, text := range files {
		path, mode := filepath.Join(upper, name), os.FileMode(0o644)
		if name == local.IdentityPath {
			mode = 0o600
		}
		errs = append(errs, os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), mode))
		if strings.HasSuffix(name, ".service") {
			link := filepath.Join(filepath.Dir(path), "multi-user.target.wants", filepath.Base(name))
			errs = append(errs, os.MkdirAll(filepath.Dir(link), 0o755), os.RemoveAll(link), os.Symlink(name, link))
		}
	}
	return errors.Join(errs...)
}

// writeUserData does what cloud-init does on a cloud's machine.
func (s Site) writeUserData(m Machine) error {
	n, err := s.network()
	if err != nil {
		return err
	}
	gateway := "http://" + n.gateway().String()
	boot, err := json.Marshal(spec.Boot{Store: gateway, Group: m.Group, Name: m.Name})
	if err != nil {
		return err
	}
	return s.WriteFiles(m.Name, map[string]string{
		"/etc/hostname":    m.Name + "\n",
		"/etc/resolv.conf": fmt.Sprintf("nameserver %s\n", n.gateway()),
		local.IdentityPath: local.IdentityHeader + ": " + m.Identity + "\n",
		spec.BootPath:      string(boot),
		spec.FetchPath:     fmt.Sprintf(`curl -fsS -H @%s -o "$1" %s/store/%s`+"\n", local.IdentityPath, gateway, spec.AgentKey(runtime.GOARCH)),
		spec.AgentUnitPath: spec.AgentUnit,
	})
}

// Boot starts a machine from its disk in the network namespace at a path. Its root is mounted in a
// mount namespace of its own, so no mount outlasts it. extra holds further options for systemd-nspawn.
func (s Site) Boot(ctx context.Context, m Machine, namespace string, extra ...string) error {
	dir := s.MachineDir(m.Name)
	disk := filepath.Join(dir, "disk")
	err := s.WriteFiles(m.Name, map[string]string{
		"/etc/slipway/container.sh": containerScript, "/etc/systemd/system/slipway-container.service": containerUnit,
	})
	// containerd's snapshots and the kubelet's volumes cannot lie on the root's overlay.
	binds := map[string]string{
		filepath.Join(disk, "containerd"): "/var/lib/containerd", filepath.Join(disk, "kubelet"): "/var/lib/kubelet",
		filepath.Join(dir, "etcd"): spec.EtcdVolumePath,
	}
	err = errors.Join(err, os.MkdirAll(disk+"/work", 0o700), os.MkdirAll(disk+"/root", 0o700))
	args := []string{
		"unshare", "--mount", "sh", "-ec", `mount -t overlay -o "$1" overlay "$2"; mount --make-rshared /; shift 2; exec "$@"`, "sh",
		fmt.Sprintf("lowerdir=%s,upperdir=%s/upper,workdir=%[2]s/work", m.Base, disk), disk + "/root",
		"systemd-nspawn", "--boot", "--directory=" + disk + "/root", "--machine=" + m.Name + "." + Link(s.ID()),
		"--register=no", "--keep-unit", "--network-namespace-path=" + namespace,
		"--resolv-conf=off", "--timezone=off", "--link-journal=no", "--console=pipe",
		"--capability=CAP_NET_ADMIN,CAP_IPC_LOCK", "--system-call-filter=@keyring @memlock bpf",
	}
	for from, to := range binds {
		err, args = errors.Join(err, os.MkdirAll(from, 0o700)), append(args, "--bind="+from+":"+to)
	}
	if err != nil {
		return err
	}
	p := s.Process(m.Name)
	return p.start(ctx, limits{m.CPUs, m.MemoryGiB}, func() bool { return p.Init() != 0 }, append(args, extra...)...)
}

// Init returns the host's id for process 1 of a machine, or zero.
func (p Process) Init() int {
	for _, pid := range p.PIDs() {
		status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid)) // it may have ended
		if text := string(status); strings.Contains(text, fmt.Sprintf("NSpid:\t%d\t1\n", pid)) && strings.HasPrefix(text, "Name:\tsystemd\n") {
			return pid
		}
	}
	return 0
}

// InMachine returns the command that runs a program inside a running machine.
func (s Site) InMachine(name string, args ...string) []string {
	return append([]string{"nsenter", "--all", fmt.Sprint("--target=", s.Process(name).Init()), "--"}, args...)
}

// InMachineNetwork returns the command that runs one of the host's programs in a running machine's network.
func (s Site) InMachineNetwork(name string, args ...string) []string {
	return append([]string{"nsenter", "--net", fmt.Sprint("--target=", s.Process(name).Init()), "--"}, args...)
}
