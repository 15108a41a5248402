// Package haproxy configures the API's balancer where Slipway runs it itself.
package haproxy

import (
	"fmt"

	"github.com/slipway/slipway/internal/spec"
)

// It drops the connections to a server that is not ready, as clouds' balancers do, so that clients move to another.
const config = `global
  maxconn 2000
  hard-stop-after 1m
defaults
  mode tcp
  timeout connect 1s
  timeout check 3s
  timeout client 1h
  timeout server 1h
  retries 3
  option redispatch 1
listen api
  bind %s
  balance roundrobin
  option httpchk GET /readyz
  default-server check check-ssl verify none inter 400ms fall 2 rise 1 on-marked-down shutdown-sessions
`

// Config returns a balancer that listens on an address and port. options is added to each server's line.
func Config(listen string, servers []spec.Member, port int, options string) string {
	text := fmt.Sprintf(config, listen)
	for _, s := range servers {
		text += fmt.Sprintf("  server %s %s:%d %s\n", s.Name, s.Address, port, options)
	}
	return text
}
