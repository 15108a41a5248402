package oci

import (
	_ "embed" // for the scripts
	"encoding/base64"
	"fmt"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/slipway/slipway/components"
	ocicloud "github.com/slipway/slipway/internal/cloud/oci"
	"github.com/slipway/slipway/internal/cloudinit"
	"github.com/slipway/slipway/internal/spec"
)

// Both scripts are part of user data: changing them replaces machines.
var (
	// fetchAgent signs its own requests. A pre-authenticated URL would stop working when the person who made it lost their rights.
	//go:embed fetch-agent.sh
	fetchAgent string
	//go:embed prepare-host.sh
	prepareHost string
)

const (
	preparePath = "/etc/slipway/prepare-host"
	prepareUnit = "[Service]\nExecStartPre=/bin/sh " + preparePath + "\n"
)

// metadata returns that of a single machine, or of a pool's machines if name is empty.
func (c *Cloud) metadata(args components.GroupArgs, name string) pulumi.StringMap {
	g := c.groups[args.Group]
	fetch := strings.NewReplacer("@TENANCY@", c.own.TenancyID, "@AUTH@", c.bucket.Host("auth"), "@STORE@", c.bucket.Host("objectstorage"),
		"@AGENT@", c.bucket.Path()+"/"+spec.AgentKey(c.Architecture(args.Shape))).Replace(fetchAgent)
	files := []cloudinit.File{
		{Path: preparePath, Content: prepareHost + g.mounts()},
		{Path: spec.AgentUnitPath + ".d/host.conf", Content: prepareUnit},
		{Path: "/etc/systemd/system/containerd.service.d/host.conf", Content: prepareUnit},
	}
	metadata := pulumi.StringMap{"user_data": g.image.ToStringOutput().ApplyT(func(image string) (string, error) {
		text, err := cloudinit.UserData(spec.Boot{Store: c.bucket.String(), Cluster: c.settings.Name, Group: g.name, Name: name}, fetch, files...)
		// So a change of these replaces the machine. In place, a new image would swap the boot volume of a running one,
		// a disk could not shrink, and not every shape can become every other.
		text += fmt.Sprintf("# %s on %s, with disks of %d and %d GiB\n", image, g.hardware.Name, g.hardware.diskGiB, g.VolumeGiB)
		return base64.StdEncoding.EncodeToString([]byte(text)), err
	}).(pulumi.StringOutput)}
	if args.SSHPublicKey != nil {
		metadata["ssh_authorized_keys"] = args.SSHPublicKey.ToStringOutput().ApplyT(strings.TrimSpace).(pulumi.StringOutput)
	}
	return metadata
}

// mounts returns the end of prepareHost. The path has been checked to hold nothing that a shell reads.
func (g *group) mounts() (script string) {
	if g.hardware.LocalDisks > 0 && g.name != spec.EtcdGroup && (g.VolumeGiB == 0 || g.VolumePath != containerdPath) {
		script += "mount_local " + containerdPath + "\n"
	}
	if g.VolumeGiB > 0 {
		script += "mount_at " + ocicloud.WorkerDevice + " " + g.VolumePath + "\n"
	}
	return script
}
