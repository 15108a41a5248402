package oci_test

import (
	"fmt"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/slipway/slipway/test/mock"
)

// peer is one end of a connection: a resource in network security groups, or only an address.
type peer struct {
	groups  []string
	address netip.Addr
}

func (y tenancy) peer(name string) peer {
	if address, err := netip.ParseAddr(name); err == nil {
		return peer{address: address}
	}
	for _, m := range y.Of(instance, configuration, balancer) {
		if m.Name == name || m.Type == balancer && m.Get("displayName") == "prod-"+name {
			groups := slices.Concat(m.List("createVnicDetails.nsgIds"), m.List(launch+"createVnicDetails.nsgIds"), m.List("networkSecurityGroupIds"))
			return peer{groups, netip.MustParsePrefix(y.Outputs["network"].Value.(tree)["cidr"].(string)).Addr().Next()}
		}
	}
	panic("there is no " + name)
}

// passes evaluates the rules of own's groups in one direction. port is an ICMP message's type.
func (y tenancy) passes(direction string, own, other peer, protocol string, port int) bool {
	return own.groups == nil || slices.ContainsFunc(y.Of(securityRule), func(rule mock.Resource) bool {
		end, kind := rule.Get("source")+rule.Get("destination"), rule.Get("sourceType")+rule.Get("destinationType")
		cidr, _ := netip.ParsePrefix(end)
		first, _ := strconv.Atoi(rule.Get(protocol+"Options.destinationPortRange.min") + rule.Get("icmpOptions.type"))
		last, _ := strconv.Atoi(rule.Get(protocol+"Options.destinationPortRange.max") + rule.Get("icmpOptions.type"))
		return rule.Get("direction") == direction && slices.Contains(own.groups, rule.Get("networkSecurityGroupId")) &&
			(kind == "CIDR_BLOCK" && cidr.Contains(other.address) || kind == "NETWORK_SECURITY_GROUP" && slices.Contains(other.groups, end)) &&
			(rule.Get("protocol") == "all" || rule.Get("protocol") == map[string]string{"icmp": "1", "tcp": "6", "udp": "17"}[protocol] && first <= port && port <= last)
	})
}

func TestFlows(t *testing.T) {
	// 203.0.113.9 is an address that the examples allow, 198.51.100.9 is any other, 10.0.200.9 is something else in the VCN
	// and 10.0.32.7 is the bastion. A balancer's health checks come from where its connections do.
	for stack, flows := range map[[2]string][]string{
		{"oci"}: {
			"+ 203.0.113.9 api tcp 6443", "+ api control-plane-0 tcp 6443", "+ pool-general control-plane-1 tcp 6443", "+ control-plane-0 etcd-2 tcp 2379",
			"+ etcd-0 etcd-1 tcp 2380", "+ control-plane-0 pool-general tcp 10250", "+ pool-general control-plane-0 udp 8472", "+ 10.0.200.9 etcd-0 icmp 3",
			"+ pool-general 198.51.100.9 tcp 443", "+ etcd-0 198.51.100.9 tcp 443", "+ etcd-0 pool-general icmp 8",
			"- 198.51.100.9 api tcp 6443", "- 203.0.113.9 control-plane-0 tcp 6443", "- 10.0.200.9 control-plane-0 tcp 6443", "- pool-general etcd-0 tcp 2379",
			"- control-plane-0 etcd-0 tcp 2380", "- api etcd-0 tcp 2379", "- api pool-general tcp 10250", "- 10.0.200.9 pool-general tcp 10250",
			"- 10.0.200.9 pool-general tcp 30080", "- 203.0.113.9 pool-general tcp 22", "- 203.0.113.9 pool-general icmp 8", "- api 198.51.100.9 tcp 443",
		},
		{"oci-one-domain"}: {
			"+ 198.51.100.9 pool-edge-0 tcp 443", "+ 203.0.113.9 control-plane-0 tcp 22", "+ 203.0.113.9 pool-general udp 30080", "+ 203.0.113.9 pool-general icmp 8",
			"+ control-plane-0 control-plane-1 tcp 2380",
			"- 198.51.100.9 pool-general tcp 443", "- 198.51.100.9 pool-edge-0 tcp 22", "- 198.51.100.9 pool-general tcp 30080", "- 198.51.100.9 pool-general icmp 8",
			"- pool-edge-0 control-plane-0 tcp 2379", "- 203.0.113.9 control-plane-0 tcp 2379",
		},
		{"oci-private"}: {
			"+ 10.0.200.9 api tcp 6443", "+ 10.0.32.7 api tcp 6443", "+ 10.0.32.7 control-plane-0 tcp 6443", "+ 10.1.0.9 etcd tcp 2379", "+ etcd etcd-1 tcp 2379",
			"- 203.0.113.9 api tcp 6443", "- 10.0.32.7 etcd-0 tcp 22", "- 10.0.32.8 control-plane-0 tcp 6443", "- pool-general etcd tcp 2379",
			"- 10.1.0.9 etcd-0 tcp 2379", "- etcd etcd-1 tcp 2380",
		},
		{"oci-private", "ssh: {allowFrom: 10.1.0.0/24}"}: {"+ 10.0.32.7 etcd-0 tcp 22", "- 10.0.32.8 etcd-0 tcp 22"},
		{"oci-existing-vcn"}: {
			"+ 192.168.0.9 control-plane-2 tcp 6443", "+ 10.20.9.9 control-plane-0 tcp 6443", "- 198.51.100.9 control-plane-0 tcp 6443", "- 192.168.0.9 control-plane-0 tcp 2379",
		},
	} {
		y := run(t, stack[0], stack[1])
		for _, flow := range flows {
			words := strings.Fields(flow)
			from, to, protocol := y.peer(words[1]), y.peer(words[2]), words[3]
			port, _ := strconv.Atoi(words[4])
			if open := y.passes("EGRESS", from, to, protocol, port) && y.passes("INGRESS", to, from, protocol, port); open != (words[0] == "+") {
				t.Errorf("%s: %s is open: %v", stack, flow, open)
			}
		}
		// Otherwise targets would see people's addresses, not the balancer's.
		for _, set := range y.Of(backendSet) {
			set.Expect(t, "isPreserveSource", "false")
		}
		// Security lists add to the groups' rules, and the VCN's default one opens SSH.
		for _, s := range y.Of(subnet) {
			s.Expect(t, "securityListIds", "["+s.Name+"]")
			y.One(t, "oci:Core/securityList:SecurityList", s.Name).Expect(t, "ingressSecurityRules", "")
		}
	}
}

// routes describes each subnet: whether it is private, and where its routes lead.
func (y tenancy) routes(t *testing.T) string {
	var lines []string
	for _, s := range y.Of(subnet) {
		table, line := y.One(t, "oci:Core/routeTable:RouteTable", s.Get("routeTableId")), s.Get("dnsLabel")
		if s.Get("prohibitPublicIpOnVnic") == "false" {
			line += " public"
		}
		for i := 0; table.Get(fmt.Sprintf("routeRules[%d]", i)) != ""; i++ {
			line += " " + table.Get(fmt.Sprintf("routeRules[%d].destination", i))
		}
		lines = append(lines, line)
	}
	slices.Sort(lines)
	return strings.Join(lines, "; ")
}

func TestNetworks(t *testing.T) {
	const private, public = " all-x-services 0.0.0.0/0", " public 0.0.0.0/0"
	for _, c := range []struct {
		example, changes, routes, endpoint string
		nats, internet                     int
	}{
		{"oci", "", "fixed" + private + "; internal" + private + "; pools" + private + "; public" + public + "; services" + public, "192.0.2.3", 1, 1},
		{"oci-one-domain", "oci: {" + ids + ", apiBalancer: false}",
			"fixed" + public + "; internal all-x-services; pools" + public + "; public" + public + "; services" + public, "public of control-plane-0", 0, 1},
		{"oci-private", "network: {airgapped: true}, mirror: {files: 'https://m.example', images: 'https://r.example'}",
			"fixed all-x-services; internal all-x-services; pools all-x-services; services all-x-services", "10.0.32.5", 0, 0},
		{"oci-existing-vcn", "", "", "private of control-plane-0", 0, 0},
	} {
		y := run(t, c.example, c.changes)
		nats, internet := len(y.Of("oci:Core/natGateway:NatGateway")), len(y.Of("oci:Core/internetGateway:InternetGateway"))
		if got := y.routes(t); got != c.routes || nats != c.nats || internet != c.internet || y.Outputs["apiEndpoint"].Value != "https://"+c.endpoint+":6443" {
			t.Errorf("%s: %d NAT and %d internet gateways, the API at %v, and the routes %s", c.example, nats, internet, y.Outputs["apiEndpoint"].Value, got)
		}
		if balancers := len(y.Of(balancer)); (balancers == 0) != strings.Contains(c.endpoint, "control-plane") {
			t.Errorf("%s has %d balancers", c.example, balancers)
		}
	}
}

func TestOnlyWhatIsAskedForIsPublic(t *testing.T) {
	y := run(t, "oci-private", "")
	for _, r := range y.Of(instance, configuration, balancer) {
		if r.Get("createVnicDetails.assignPublicIp") != "false" && r.Get(launch+"createVnicDetails.assignPublicIp") != "false" && r.Get("isPrivate") != "true" {
			t.Errorf("%s has a public address", r.Name)
		}
	}
	y.One(t, "oci:Bastion/bastion:Bastion", "vpc").Expect(t, "clientCidrBlockAllowLists", "[203.0.113.0/24]", "targetSubnetId", "vpc-internal")

	y = run(t, "oci-one-domain", "")
	y.One(t, instance, "control-plane-0").Expect(t, "createVnicDetails.assignPublicIp", "true")
	y.One(t, instance, "pool-edge-0").Expect(t, "createVnicDetails.assignPublicIp", "false", "createVnicDetails.subnetId", "vpc-public")
	y.One(t, "oci:Core/publicIp:PublicIp", "pool-edge-0").Expect(t, "lifetime", "RESERVED", "privateIpId", "id of private of pool-edge-0")
}

func TestEtcdBalancer(t *testing.T) {
	y := run(t, "oci-private", "")
	y.One(t, balancer, "control-plane-api-etcd").Expect(t, "isPrivate", "true", "assignedPrivateIpv4", "10.0.15.254", "subnetId", "vpc-fixed")
	y.One(t, "oci:NetworkLoadBalancer/backend:Backend", "control-plane-api-etcd-etcd-2").Expect(t, "ipAddress", "10.0.0.22", "port", "2379")
	client := y.Outputs["etcdClient"]
	contains(t, fmt.Sprint(client.Value), "endpoint:https://10.0.15.254:2379", "CERTIFICATE pki-etcd-ca-1", "CERTIFICATE pki-etcd-client-1")
	y.One(t, "tls:index/locallySignedCert:LocallySignedCert", "pki-etcd-client-1").Expect(t, "caCertPem", "CERTIFICATE pki-etcd-ca-1\n")
	if names := y.Published(t, "etcd").Etcd.Names; !client.Secret || !slices.Equal(names, []string{"10.0.15.254"}) {
		t.Errorf("the output is secret: %v; etcd's certificate names %v", client.Secret, names)
	}
	if _, there := run(t, "oci", "").Outputs["etcdClient"]; there {
		t.Error("a key to etcd is handed out with no balancer")
	}
}

func TestAnExistingVCNIsOnlyUsed(t *testing.T) {
	y := run(t, "oci-existing-vcn", "")
	if made := y.Of("oci:Core/vcn:Vcn", subnet, "oci:Core/securityList:SecurityList", "oci:Core/routeTable:RouteTable"); len(made) > 0 {
		t.Errorf("%s is made", made[0].Name)
	}
	y.One(t, instance, "pool-storage-1").Expect(t, "createVnicDetails.subnetId", "ocid1.subnet.oc1.phx.fixed", "createVnicDetails.privateIp", "10.20.1.31",
		"createVnicDetails.nsgIds", "[firewall-machines firewall-nodes ocid1.networksecuritygroup.oc1.phx.database]", "freeformTags.team", "platform")
	contains(t, strings.Join(y.Published(t, "control-plane").Cloud.Manifests, ""), `subnet1: ocid1.subnet.oc1.phx.services\n`, `vcn: ocid1.vcn.oc1.phx.example\n`)
}
