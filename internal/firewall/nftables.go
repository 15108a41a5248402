package firewall

import (
	"fmt"
	"net/netip"
	"strings"
)

// Nftables returns the body of an nftables table: a set of ranges per group, and a chain named
// "flows" that accepts what the flows allow and drops the rest.
func Nftables(flows []Flow, members map[Group][]netip.Prefix) string {
	var b strings.Builder
	for _, g := range Groups {
		elements := ""
		if len(members[g]) > 0 {
			elements = "elements = { " + strings.ReplaceAll(strings.Trim(fmt.Sprint(members[g]), "[]"), " ", ", ") + " };"
		}
		fmt.Fprintf(&b, "set %s { type ipv4_addr; flags interval; auto-merge; %s }\n", g, elements)
	}
	b.WriteString("chain flows {\nct state established,related accept\n")
	for _, f := range flows {
		source := "@" + string(f.From)
		if f.From == "" {
			source = f.Range.String()
		}
		fmt.Fprintf(&b, "ip saddr %s ip daddr @%s %s accept\n", source, f.To, f.match())
	}
	b.WriteString("drop\n}\n")
	return b.String()
}

func (f Flow) match() string {
	switch f.Protocol {
	case TooBig:
		return "icmp type destination-unreachable icmp code 4"
	case Ping:
		return "icmp type echo-request"
	case Any:
		return ""
	}
	if f.FirstPort == f.LastPort {
		return fmt.Sprintf("%s dport %d", f.Protocol, f.FirstPort)
	}
	return fmt.Sprintf("%s dport %d-%d", f.Protocol, f.FirstPort, f.LastPort)
}

// Table returns a script for "nft -f" that replaces one IPv4 table in a single transaction.
func Table(name, body string) string {
	return fmt.Sprintf("table ip %[1]s\ndelete table ip %[1]s\ntable ip %[1]s {\n%[2]s}\n", name, body)
}
