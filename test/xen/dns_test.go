//go:build e2e

package xen_test

import (
	"context"
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/miekg/dns"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/types/known/emptypb"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/slipway/slipway/internal/provider"
	"github.com/slipway/slipway/internal/resource"
	h "github.com/slipway/slipway/test/harness"
)

// engine keeps what the provider logs.
type engine struct {
	pulumirpc.EngineClient
	said string
}

func (e *engine) Log(_ context.Context, r *pulumirpc.LogRequest, _ ...grpc.CallOption) (*emptypb.Empty, error) {
	e.said += r.Message
	return nil, nil
}

// TestRecords calls the provider as the engine does. TestBooted has the engine do it.
func TestRecords(t *testing.T) {
	t.Setenv("SLIPWAY_REHEARSAL", "0")
	others := []string{"* A 192.0.2.99", "alias CNAME ns.example.test.", `api TXT "a note"`, "taken A 192.0.2.7"}
	stop := startBIND(t, "$ORIGIN k8s.example.test.\n"+strings.Join(others, "\n")+"\n")
	const urn = "urn:pulumi:test::slipway::" + resource.DNSRecordToken + "::api"
	log := &engine{}
	p, ctx := provider.New(t.Context(), log), t.Context()

	type edit = func(*resource.DNSRecord)
	record := func(edits ...edit) *structpb.Struct {
		r := resource.DNSRecord{
			DNSServer: resource.DNSServer{Server: bindAddress, KeyName: "slipway", KeyAlgorithm: "hmac-sha256", KeySecret: keySecret},
			Name:      "api.k8s.example.test", Address: netip.MustParseAddr("10.0.0.10"), TTL: 300, Owner: "one",
		}
		for _, change := range edits {
			change(&r)
		}
		return h.Must(structpb.NewStruct(h.Must(resource.Convert[map[string]any](r))(t)))(t)
	}
	named := func(host string) edit { return func(r *resource.DNSRecord) { r.Name = host + ".k8s.example.test" } }
	moved := func(r *resource.DNSRecord) { r.Address = netip.MustParseAddr("10.0.0.20") }
	foreign := func(r *resource.DNSRecord) { r.Owner = "two" }
	create := func(edits ...edit) error {
		_, err := p.Create(ctx, &pulumirpc.CreateRequest{Urn: urn, Properties: record(edits...)})
		return err
	}
	remove := func(edits ...edit) error {
		_, err := p.Delete(ctx, &pulumirpc.DeleteRequest{Urn: urn, OldInputs: record(edits...)})
		return err
	}
	update := func(from, to *structpb.Struct) {
		t.Helper()
		h.Must(p.Update(ctx, &pulumirpc.UpdateRequest{Urn: urn, OldInputs: from, News: to}))(t)
	}
	drifted := func() bool {
		return h.Must(p.Diff(ctx, &pulumirpc.DiffRequest{Urn: urn, OldInputs: record(), News: record()}))(t).Changes == pulumirpc.DiffResponse_DIFF_SOME
	}
	holds := func(when string, ours ...string) {
		t.Helper()
		if got, want := zone(t), slices.Sorted(slices.Values(append(ours, others...))); !slices.Equal(got, want) {
			t.Fatalf("%s the zone has %q, want %q", when, got, want)
		}
	}
	const mark = `_slipway.api TXT "one"`

	for want, spoil := range map[string]edit{
		"slipway:dns.keySecret is wrong":        func(r *resource.DNSRecord) { r.KeySecret = "d3Jvbmc=" },
		"no TSIG key of that name":              func(r *resource.DNSRecord) { r.KeyName = "other" },
		"slipway:dns.keyAlgorithm hmac-sha512":  func(r *resource.DNSRecord) { r.KeyAlgorithm = "hmac-sha512" },
		"no zone that holds api.elsewhere.test": func(r *resource.DNSRecord) { r.Name = "api.elsewhere.test" },
	} {
		_, err := p.Check(ctx, &pulumirpc.CheckRequest{Urn: urn, News: record(spoil)})
		h.Contains(t, fmt.Sprint(err), want)
		h.Contains(t, fmt.Sprint(create(spoil)), want)
		t.Log(err)
	}
	h.Contains(t, fmt.Sprint(create(func(r *resource.DNSRecord) { r.KeyName = "reader" })), "knows that key but refuses the update")
	for _, host := range []string{"taken", "alias"} {
		h.Contains(t, fmt.Sprint(create(named(host))), "not this cluster's")
	}
	h.Check(t, remove(named("taken"), func(r *resource.DNSRecord) { r.Address = netip.MustParseAddr("192.0.2.7") }))
	holds("after what must fail")

	h.Must(p.Check(ctx, &pulumirpc.CheckRequest{Urn: urn, News: record()}))(t)
	h.Check(t, create())
	h.Check(t, create()) // as after a killed update
	h.Contains(t, fmt.Sprint(create(foreign, moved)), "not this cluster's")
	h.Check(t, remove(foreign))
	holds("after another cluster has tried", "api A 10.0.0.10", mark)
	update(record(), record(moved))
	holds("after a move", "api A 10.0.0.20", mark)
	update(record(moved), record(named("other")))
	holds("under a new name", "other A 10.0.0.10", `_slipway.other TXT "one"`)
	h.Check(t, remove(named("other")))

	if !drifted() {
		t.Fatal("a record that is gone shows no change")
	}
	update(record(), record())
	if holds("after a repair", "api A 10.0.0.10", mark); drifted() {
		t.Fatal("a record that is there shows a change")
	}

	added := new(dns.Msg).SetUpdate("example.test.")
	added.Insert([]dns.RR{h.Must(dns.NewRR("api.k8s.example.test. 300 A 192.0.2.8"))(t)})
	client := dns.Client{TsigSecret: map[string]string{"slipway.": keySecret}}
	_, _, err := client.Exchange(added.SetTsig("slipway.", dns.HmacSHA256, 300, time.Now().Unix()), bindAddress)
	h.Check(t, err)
	h.Check(t, remove())
	h.Check(t, remove())
	holds("after a destroy", "api A 192.0.2.8")

	if stop(); drifted() {
		t.Fatal("an outage shows a change")
	}
	h.Contains(t, log.said, "was not checked")
	h.Contains(t, fmt.Sprint(remove()), "cannot be reached")
}
