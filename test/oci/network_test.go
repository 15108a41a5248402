//go:build e2e && slow

package oci_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net"
	"slices"
	"strings"
	"testing"
	"time"

	core "k8s.io/api/core/v1"
	meta "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"

	"github.com/slipway/slipway/internal/agent/leaf"
	"github.com/slipway/slipway/internal/cloud/local/host"
	"github.com/slipway/slipway/internal/cloud/oci/emulator"
	"github.com/slipway/slipway/internal/command"
	"github.com/slipway/slipway/internal/spec"
	h "github.com/slipway/slipway/test/harness"
)

// listen gives the bridge one more address.
func (c *compute) listen(t *testing.T, address string, port any) net.Listener {
	h.Must(command.Run(t.Context(), "ip", "address", "add", address+"/32", "dev", host.Link(c.Stack)))(t)
	listener := h.Must(net.Listen("tcp", fmt.Sprint(address, ":", port)))(t)
	t.Cleanup(func() { _ = listener.Close() })
	return listener
}

func addressOf(balancer emulator.Resource) string {
	return emulator.Resource(balancer["ipAddresses"].([]any)[0].(map[string]any)).Text("ipAddress")
}

// enforce has the bridge pass only what the inbound rules of the network security groups allow.
func (c *compute) enforce(t *testing.T) {
	members := map[any][]string{}
	join := func(groups any, address string) {
		for _, group := range groups.([]any) {
			members[group] = append(members[group], address)
		}
	}
	for _, vnic := range c.All("vnics") {
		join(vnic["nsgIds"], vnic.Text("privateIp"))
	}
	for _, balancer := range c.All("networkLoadBalancers") {
		join(balancer["networkSecurityGroupIds"], addressOf(balancer))
	}
	rules := "ct state established,related accept\n"
	for _, group := range c.All("networkSecurityGroups") {
		for _, r := range c.All("networkSecurityGroups/"+group.Text("id")+"/securityRules", "direction", "INGRESS") {
			from, match := members[r["source"]], fmt.Sprint("icmp type ", r.Get("icmpOptions", "type"))
			if r["sourceType"] == "CIDR_BLOCK" {
				from = []string{r.Text("source")}
			}
			for _, protocol := range []string{"tcp", "udp"} {
				if ports := r.Part(protocol+"Options", "destinationPortRange"); ports != nil {
					match = fmt.Sprint(protocol, " dport ", ports["min"], "-", ports["max"])
				}
			}
			if to := members[group["id"]]; len(from) > 0 && len(to) > 0 {
				rules += fmt.Sprintf("ip saddr {%s} ip daddr {%s} %s accept\n", strings.Join(from, ","), strings.Join(to, ","), match)
			}
		}
	}
	if rules != c.rules {
		c.rules = rules
		h.Check(t, h.Filter(t.Context(), host.Link(c.Stack), rules))
	}
}

// balance has each balancer pass connections from its own address to the first backend that takes them.
func (c *compute) balance(t *testing.T) {
	for _, balancer := range c.All("networkLoadBalancers") {
		address, below := addressOf(balancer), "networkLoadBalancers/"+balancer.Text("id")
		listeners := c.All(below + "/listeners")
		if c.listening[address] || len(listeners) == 0 {
			continue
		}
		c.listening[address] = true
		go h.Forward(c.listen(t, address, listeners[0]["port"]), func() (backends []string) {
			for _, b := range c.All(below + "/backendSets/" + listeners[0].Text("defaultBackendSetName") + "/backends") {
				backends = append(backends, fmt.Sprint(b["ipAddress"], ":", b["port"]))
			}
			return backends
		})
	}
}

// initializeNodes does what the cloud controller would. Its image cannot be built here.
func (c *compute) initializeNodes(t *testing.T) {
	var controlPlane spec.Node
	var server string
	for _, balancer := range c.All("networkLoadBalancers", "displayName", c.Stack+"-api") {
		if text, _ := c.Object(c.bucket(), spec.ControlPlaneGroup.SpecKey()); json.Unmarshal(text, &controlPlane) == nil {
			server = fmt.Sprint("https://", addressOf(balancer), ":", controlPlane.APIPort)
		}
	}
	if server == "" {
		return
	}
	authority := controlPlane.Keys.Kubernetes
	pair := h.Must(leaf.Request{Name: "controller", Groups: []string{"system:masters"}, Lifetime: time.Hour}.Issue(authority, time.Now()))(t)
	nodes := h.Must(kubernetes.NewForConfig(&rest.Config{
		Host: server, TLSClientConfig: rest.TLSClientConfig{CAData: []byte(authority.Trust), CertData: pair, KeyData: pair},
	}))(t).CoreV1().Nodes()
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Second)
	defer cancel()
	// What fails is tried again in a second.
	list, err := nodes.List(ctx, meta.ListOptions{})
	for i := 0; err == nil && i < len(list.Items); i++ {
		node := &list.Items[i]
		taints := slices.DeleteFunc(slices.Clone(node.Spec.Taints), func(t core.Taint) bool { return t.Key == "node.cloudprovider.kubernetes.io/uninitialized" })
		if m := c.machines[node.Name]; m != nil && len(taints) < len(node.Spec.Taints) {
			node.Status.Addresses = []core.NodeAddress{{Type: core.NodeInternalIP, Address: m.address}}
			if node, err = nodes.UpdateStatus(ctx, node, meta.UpdateOptions{}); err == nil {
				node.Spec.Taints = taints
				_, err = nodes.Update(ctx, node, meta.UpdateOptions{})
			}
		}
	}
}
