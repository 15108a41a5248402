package components

import (
	"fmt"
	"maps"
	"slices"

	"github.com/slipway/slipway/internal/spec"
)

// facts returns what the guard compares with those of earlier updates.
func (p *Plan) facts() spec.Facts {
	s, traits := p.Settings, p.Cloud.Traits()
	const moves = "every machine would move to another address at once"
	const splits = "pods on the old and the new network could not reach each other"
	layout := "not set"
	if s.Etcd.Dedicated() {
		layout = "set"
	}
	f := spec.Facts{
		Fixed: map[string]Fixed{
			"cloud":                  {Value: traits.Name, Why: "machines and their data cannot move between clouds"},
			"name":                   {Value: s.Name, Why: "the store and every machine are named after it"},
			"network.cidr":           {Value: s.Network.CIDR.String(), Why: moves},
			"network.zones":          {Value: fmt.Sprint(s.Network.Zones), Why: "machines and etcd's volumes would move between zones"},
			"network.podCidr":        {Value: s.Network.PodCIDR.String(), Why: "nodes keep the pod ranges that they were given"},
			"network.serviceCidr":    {Value: s.Network.ServiceCIDR.String(), Why: "Services keep the addresses that they were given"},
			"network.domain":         {Value: s.Network.Domain, Why: "running pods keep the old search path and tokens"},
			"cni":                    {Value: s.CNI, Why: splits},
			"network.flannelBackend": {Value: s.Network.FlannelBackend, Why: splits},
			"api.port":               {Value: fmt.Sprint(s.API.Port), Why: "nodes would lose the API while its servers move"},
			"etcd.count":             {Value: layout, Why: "moving etcd between the control plane and machines of its own is not supported"},
		},
		Versions: map[string]string{"kubernetes.version": s.Release().Kubernetes, "versions.etcd": s.Release().Etcd},
		Signer:   s.Pki.signer().String(),
		Growing:  traits.Growing,
	}
	maps.Copy(f.Fixed, traits.Fixed)
	for name, pool := range s.NodePools {
		const why = "single machines and a scaling group cannot take each other's place under one pool's name"
		f.Fixed["nodePools."+name+".fixedAddresses"] = Fixed{Value: fmt.Sprint(pool.FixedAddresses), Why: why}
		f.Fixed["nodePools."+name+".edge"] = Fixed{Value: fmt.Sprint(pool.Edge), Why: why}
		for tier, disk := range pool.Disks {
			f.Fixed["nodePools."+name+".disks."+tier+".provisioning"] = Fixed{Value: disk.Provisioning, Why: "the disk holds a volume group of the other kind"}
		}
	}
	for _, g := range s.Pki.trusted() {
		f.Trusted = append(f.Trusted, g.String())
	}
	for group, machines := range p.Machines {
		key, core := map[Group]string{spec.EtcdGroup: "etcd", spec.ControlPlaneGroup: "controlPlane"}[group]
		if core && (s.SSH == nil || len(s.SSH.Machines) == 0) { // listed machines each keep their own address
			f.Fixed[key+".firstAddress"] = Fixed{Value: machines[0].Address.String(), Why: moves}
		}
		for _, m := range machines {
			f.Machines = append(f.Machines, m.Name)
		}
	}
	slices.Sort(f.Machines)
	return f
}
