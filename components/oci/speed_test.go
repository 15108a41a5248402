package oci_test

import (
	"testing"

	"github.com/slipway/slipway/internal/resource"
)

const volumeAttachment = "oci:Core/volumeAttachment:VolumeAttachment"

// creationSeconds are those of docs/performance.md.
var creationSeconds = map[string]int{
	instance: 79, pool: 79, "oci:Core/volume:Volume": 14, volumeAttachment: 34, balancer: 25, backendSet: 25,
	"oci:NetworkLoadBalancer/listener:Listener": 25, "oci:NetworkLoadBalancer/backend:Backend": 126,
}

func BenchmarkChains(b *testing.B) {
	var y tenancy
	for b.Loop() {
		var config map[string]string
		y, config = prepare(b, "oci", "")
		if y.WasReady = false; y.Try("prod", config) != nil {
			b.Fatal("the example fails")
		}
	}
	for _, kind := range []string{volumeAttachment, pool, resource.ReadyToken} {
		b.Log(y.Longest(kind, creationSeconds))
	}
}
