package cloudinit

import (
	"net/netip"

	"sigs.k8s.io/yaml"
)

const link = "eth0"

// Network describes a machine's one interface, which is found by its MAC address, whatever the image calls it.
type Network struct {
	MAC string
	// Address is not valid if DHCP gives it, with all the rest.
	Address     netip.Prefix
	Gateway     netip.Addr
	Nameservers []netip.Addr
}

// Config returns a network config of version 1.
func (n Network) Config() (string, error) {
	type subnet struct {
		Type        string       `json:"type"`
		Address     netip.Prefix `json:"address,omitzero"`
		Gateway     netip.Addr   `json:"gateway,omitzero"`
		Nameservers []netip.Addr `json:"dns_nameservers,omitempty"`
	}
	type device struct {
		Type    string   `json:"type"`
		Name    string   `json:"name"`
		MAC     string   `json:"mac_address"`
		Subnets []subnet `json:"subnets"`
		// Advertisements stays false, since a network manager that restarts turns IPv6 on again.
		Advertisements bool `json:"accept-ra"`
	}
	own := subnet{Type: "dhcp4"}
	if n.Address.IsValid() {
		own = subnet{"static", n.Address, n.Gateway, n.Nameservers}
	}
	text, err := yaml.Marshal(struct {
		Version int      `json:"version"`
		Config  []device `json:"config"`
	}{1, []device{{Type: "physical", Name: link, MAC: n.MAC, Subnets: []subnet{own}}}})
	return string(text), err
}
