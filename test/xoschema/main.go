// Command xoschema checks every token, property and type that Slipway uses of the xenorchestra plugin
// against the plugin's published schema.json, whose path it takes.
package main

import (
	"fmt"
	"log"
	"os"

	"github.com/slipway/slipway/internal/xo"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 {
		log.Fatalf("give the path of provider/cmd/pulumi-resource-xenorchestra/schema.json of vatesfr/pulumi-xenorchestra v%s", xo.Version)
	}
	published, err := xo.Published(os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	described := xo.Described()
	if err := described.AgreesWith(published); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("All %d tokens agree with the schema in their properties and types. The value for xo.Checked is %s.\n", len(described), described.Digest())
}
