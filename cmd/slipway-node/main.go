// Command slipway-node is the agent on every machine.
//
//	slipway-node              look after this machine
//	slipway-node proxy        forward the node's connections to the API
//	slipway-node credentials  answer the kubelet's request for a registry login
//	slipway-node check        succeed if this agent can use the spec on standard input
//	slipway-node store        serve this machine's copy of the store to the operator, on standard input and output
package main

import (
	"context"
	"fmt"
	"io"
	"log"
	"net"
	"os"
	"strings"

	"github.com/slipway/slipway/internal/agent"
	"github.com/slipway/slipway/internal/agent/proxy"
	"github.com/slipway/slipway/internal/cloud/lan"
	"github.com/slipway/slipway/internal/spec"
)

func main() {
	log.SetFlags(0) // the journal has the time
	if err := run(context.Background(), strings.Join(os.Args[1:], " ")); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, command string) error {
	switch command {
	case "":
		return agent.Run(ctx)
	case "proxy":
		listener, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", spec.ProxyPort))
		if err != nil {
			return err
		}
		return proxy.Serve(listener, proxy.BackendsPath)
	case "credentials":
		return agent.Credentials(ctx, os.Stdin, os.Stdout)
	case "store":
		return lan.Disk(lan.StorePath).ServeOperator(os.Stdin, os.Stdout)
	case "check":
		document, err := io.ReadAll(os.Stdin)
		if err == nil {
			_, err = agent.ParseSpec(document)
		}
		return err
	}
	return fmt.Errorf("slipway-node has no command %q", command)
}
