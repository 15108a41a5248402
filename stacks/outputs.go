package stacks

import (
	"cmp"
	"maps"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/slipway/slipway/components"
)

// Outputs returns the stack's outputs by name.
func (s *Stack) Outputs() pulumi.Map {
	network := pulumi.Map{"cidr": pulumi.String(s.Cluster.Settings.Network.CIDR.String()), "balancer": s.ControlPlane.Balancer}
	maps.Copy(network, s.Vpc.Details)
	machines, pools := pulumi.Array{}, pulumi.Array{}
	for _, m := range s.Readiness.Machines {
		role, pool := roleOf(m)
		machines = append(machines, pulumi.StringMap{
			"name": pulumi.String(m.Name), "role": pulumi.String(role), "pool": pulumi.String(pool), "zone": pulumi.String(m.Zone),
			"id": m.ID, "privateIp": m.PrivateIP, "publicIp": m.PublicIP,
		})
	}
	for _, p := range s.NodePools {
		if p.GroupID != nil {
			pools = append(pools, pulumi.Map{
				"name": pulumi.String(p.Pool), "id": p.GroupID,
				"count": pulumi.Int(*p.Settings.Count), "min": pulumi.Int(*p.Settings.Min), "max": pulumi.Int(*p.Settings.Max),
			})
		}
	}
	outputs := pulumi.Map{
		"kubeconfig": s.Kubeconfig.Text, "apiEndpoint": s.ControlPlane.Endpoint, "caCertificate": s.Pki.Kubernetes.Trust,
		"machines": machines, "pools": pools, "inventory": inventory(s.Readiness.Machines), "network": network, "store": s.Cluster.StoreURL,
		"summary": pulumi.String(summary(s.Cluster.Plan, s.SecurityGroups.Flows)),
	}
	if s.Cluster.SSHPrivateKey != nil {
		outputs["sshPrivateKey"] = s.Cluster.SSHPrivateKey
	}
	if s.Pki.EtcdClient != nil {
		outputs["etcdClient"] = pulumi.ToSecret(s.Pki.EtcdClient)
	}
	return outputs
}

func roleOf(m *components.Machine) (role, pool string) {
	if m.Group.Core() {
		return string(m.Group), ""
	}
	return "worker", string(m.Group)
}

// inventory lists the single machines in Ansible's INI format, whose group names take no hyphens.
func inventory(machines []*components.Machine) pulumi.StringOutput {
	var lines, pools pulumi.StringArray
	for i, m := range machines {
		if i == 0 || machines[i-1].Group != m.Group {
			group := strings.ReplaceAll(string(m.Group), "-", "_")
			if !m.Group.Core() {
				group = "pool_" + group
				pools = append(pools, pulumi.String(group))
			}
			lines = append(lines, pulumi.String("["+group+"]"))
		}
		lines = append(lines, pulumi.StringArray{m.PublicIP, m.PrivateIP}.ToStringArrayOutput().ApplyT(func(ips []string) string {
			return m.Name + " ansible_host=" + cmp.Or(ips...) + " private_ip=" + ips[1]
		}).(pulumi.StringOutput))
	}
	lines = append(append(lines, pulumi.String("[workers:children]")), pools...)
	return lines.ToStringArrayOutput().ApplyT(func(all []string) string { return strings.Join(all, "\n") + "\n" }).(pulumi.StringOutput)
}
