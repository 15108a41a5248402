// Command slipway is what the Makefile calls, from the root of the checkout. It takes STACK, CONFIG
// and MACHINE from the environment.
package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log"
	"maps"
	"os"
	"os/signal"
	"slices"
	"strings"

	"github.com/slipway/slipway/internal/kit"
)

var commands = map[string]func(context.Context, target) error{
	"up":       up,
	"preview":  preview,
	"destroy":  destroy,
	"summary":  summary,
	"status":   status,
	"logs":     logs,
	"tool":     tool,
	"rehearse": rehearse,
	"airgap":   fill,
}

func main() {
	log.SetOutput(os.Stderr) // Pulumi's SDK has led it into a log of its own
	log.SetFlags(0)
	log.SetPrefix("slipway: ")
	if len(os.Args) < 2 || commands[os.Args[1]] == nil {
		log.Fatal("the commands are ", strings.Join(slices.Sorted(maps.Keys(commands)), ", "))
	}
	t := target{stack: cmp.Or(os.Getenv("STACK"), "dev"), config: os.Getenv("CONFIG")}
	if err := errors.Join(commands[os.Args[1]](context.Background(), t), returnFiles()); err != nil {
		log.Fatal(err)
	}
}

// outlast lets Pulumi, which gets Ctrl-C too, finish what it has begun before this process ends.
func outlast() { signal.Notify(make(chan os.Signal, 1), os.Interrupt) }

// tool prints the path of one of the kit's programs, installing it if need be.
func tool(ctx context.Context, _ target) error {
	k, err := kit.Open(os.Stderr)
	if err != nil {
		return err
	}
	path, err := k.Tool(ctx, strings.Join(os.Args[2:], " "))
	fmt.Println(path)
	return err
}
