package render

import (
	"fmt"

	"github.com/slipway/slipway/internal/agent/service"
	"github.com/slipway/slipway/internal/haproxy"
	"github.com/slipway/slipway/internal/spec"
)

// VRRP's own group is left to the LAN's routers. Another cluster's adverts, which may have the same router id,
// do not pass the firewall. Multicast needs no list of peers, so no change of the control plane restarts keepalived.
const keepalivedConfig = `global_defs {
  vrrp_version 3
  vrrp_mcast_group4 224.0.0.254
  script_user root
  enable_script_security
}
vrrp_script serves {
  script "/bin/bash %s"
  interval 1
  timeout 5
  init_fail
  rise 2
  fall 10
}
vrrp_instance api {
  state BACKUP
  nopreempt
  interface %s
  mcast_src_ip %s
  virtual_router_id %d
  advert_int 0.4
  garp_master_delay 1
  garp_master_refresh 30
  track_script {
    serves
  }
  virtual_ipaddress {
    %s/32
  }
}
`

// haproxy says on loopback whether it has a server. A machine that was dead when it was removed, and is started again,
// has none. It hears no adverts either, and would otherwise take the address.
const (
	monitorConfig = `frontend serves
  mode http
  bind 127.0.0.1:%d
  monitor-uri /
  monitor fail if { nbsrv(api) eq 0 }
global
  user haproxy
`
	monitorScript = `exec 3<>/dev/tcp/127.0.0.1/%d && printf 'GET / HTTP/1.0\r\n\r\n' >&3 && read -r _ status _ <&3 && [ "$status" = 200 ]` + "\n"
)

// Balancer describes haproxy, and keepalived, which holds the API's address only while that reaches an API server.
func (m Machine) Balancer(link string) []service.Service {
	proxy := system(HAProxyService, "/pid", "/usr/sbin/haproxy", "-W", "-db", "-p", "/run/"+HAProxyService+"/pid", "-f")
	proxy.Command = append(proxy.Command, proxy.file("haproxy.cfg",
		haproxy.Config(fmt.Sprint(":", spec.BalancerPort), m.APIServers, m.APIPort, "")+fmt.Sprintf(monitorConfig, spec.MonitorPort)))
	proxy.option("Unit", "Wants", KeepalivedService+".service")

	run := "/run/" + KeepalivedService
	holder := system(KeepalivedService, "/vrrp", "/usr/sbin/keepalived", "--dont-fork", "--vrrp", "--pid", run+"/pid", "--vrrp_pid", run+"/vrrp", "--use-file")
	holder.Command = append(holder.Command, holder.file("keepalived.conf",
		fmt.Sprintf(keepalivedConfig, holder.file("serves.sh", fmt.Sprintf(monitorScript, spec.MonitorPort)), link, m.Self.Address, max(m.LAN.API.As4()[3], 1), m.LAN.API)))
	holder.option("Unit", "BindsTo", HAProxyService+".service")
	holder.option("Unit", "Wants", "network-online.target")
	holder.option("Unit", "After", HAProxyService+".service "+FirewallService+".service network-online.target")
	holder.option("Service", "Nice", "-10") // a late advert moves the address
	// One that is killed cannot give the address up itself.
	holder.option("Service", "ExecStopPost", fmt.Sprintf("-/bin/ip address flush to %s/32", m.LAN.API))
	return []service.Service{proxy.Service, holder.Service}
}
