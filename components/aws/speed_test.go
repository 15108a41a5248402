package aws_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/slipway/slipway/internal/resource"
)

const (
	nat        = "aws:ec2/natGateway:NatGateway"
	attachment = "aws:ec2/volumeAttachment:VolumeAttachment"
	listener   = "aws:lb/listener:Listener"
)

// creationSeconds are those of docs/performance.md.
var creationSeconds = map[string]int{
	"aws:ec2/vpc:Vpc": 4, nat: 103, "aws:lb/loadBalancer:LoadBalancer": 157, "aws:ec2/vpcEndpoint:VpcEndpoint": 6,
	"aws:ebs/volume:Volume": 11, instance: 16, attachment: 22,
}

func created(t testing.TB, changes string) account {
	a, config := prepare(t, "prod", changes)
	a.WasReady = false
	if err := a.Try("prod", config); err != nil {
		t.Fatal(err)
	}
	return a
}

func TestOnlyTheLastWaitFollowsNAT(t *testing.T) {
	a, onlyNAT := created(t, ""), map[string]int{nat: 1000}
	for kind, want := range map[string]bool{attachment: false, listener: false, "aws:autoscaling/group:Group": false, resource.ReadyToken: true} {
		if chain := a.Longest(kind, onlyNAT); chain.Holds(nat) != want || !chain.Holds("aws:ec2/vpc:Vpc") {
			t.Errorf("%s follows %s", kind, chain)
		}
	}
}

func BenchmarkChains(b *testing.B) {
	var a account
	for b.Loop() {
		a = created(b, "")
	}
	for _, kind := range []string{attachment, nat, resource.ReadyToken} {
		b.Log(a.Longest(kind, creationSeconds))
	}
}

func BenchmarkPools(b *testing.B) {
	for _, count := range []int{10, 100} {
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			var pools []string
			for i := range count {
				pools = append(pools, fmt.Sprintf("p%d: {count: 40}", i))
			}
			for b.ReportAllocs(); b.Loop(); {
				created(b, "nodePools: {"+strings.Join(pools, ", ")+"}")
			}
		})
	}
}
