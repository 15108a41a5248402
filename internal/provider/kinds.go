package provider

import (
	"github.com/slipway/slipway/internal/openshift"
	"github.com/slipway/slipway/internal/resource"
)

var kinds = map[string]untyped{
	resource.GuardToken:    guard.untyped(),
	resource.AgentToken:    agent.untyped(),
	resource.SpecToken:     nodeSpec.untyped(),
	resource.EndpointToken: endpoint.untyped(),
	resource.SnapshotToken: snapshot.untyped(),
	resource.GateToken:     gate.untyped(),
	resource.SweepToken:    sweep.untyped(),
	resource.ReadyToken:    ready.untyped(),
	resource.ServingToken:  serving.untyped(),

	resource.DNSRecordToken:   dnsRecord.untyped(),
	resource.LANStoreToken:    lanStore.untyped(),
	resource.LANMachineToken:  lanMachine.untyped(),
	resource.OCIContentsToken: ociContents.untyped(),
	resource.OCIMembersToken:  ociMembers.untyped(),
	resource.XenLayoutToken:   xenLayout.untyped(),
	resource.XenHandoverToken: xenHandover.untyped(),
	resource.XenLeaseToken:    xenLease.untyped(),

	resource.LocalStoreToken:    localStore.untyped(),
	resource.LocalNetworkToken:  localNetwork.untyped(),
	resource.LocalFirewallToken: localFirewall.untyped(),
	resource.LocalBalancerToken: localBalancer.untyped(),
	resource.LocalMachineToken:  localMachine.untyped(),
	resource.LocalPoolToken:     localPool.untyped(),

	openshift.InstallToken:       openshiftInstall.untyped(),
	openshift.SweepToken:         openshiftSweep.untyped(),
	openshift.BootstrapToken:     openshiftBootstrap.untyped(),
	openshift.ConfigurationToken: openshiftConfiguration.untyped(),
	openshift.ReadyToken:         openshiftReady.untyped(),
}
