package oci

import (
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/slipway/slipway/internal/cloud/oci/emulator"
	"github.com/slipway/slipway/internal/cloud/oci/ocitest"
	"github.com/slipway/slipway/internal/spec"
	"github.com/slipway/slipway/internal/store"
)

func TestStoreTellsMissingFromDenied(t *testing.T) {
	y, ctx := newTenancy(t), t.Context()
	s := y.machine("etcd", "etcd-0").Store()
	must(t, y.operator.Put(ctx, "specs/a b+c", strings.NewReader("spec")))

	// A founding record that cannot be read must not pass for one that is not there.
	if _, err := s.Get(ctx, "foundings/first"); err == nil || errors.Is(err, fs.ErrNotExist) {
		t.Fatalf("with no rights: %v", err)
	}
	// The token from before the dynamic group stays useless, so this needs a new one.
	y.allow("inspect objects", "read objects where any {target.object.name = 'specs/*', target.object.name = 'foundings/*'}",
		"manage objects where all {target.object.name = 'foundings/*', request.permission = 'OBJECT_CREATE'}")
	if text, err := store.Read(ctx, s, "specs/a b+c"); err != nil || string(text) != "spec" {
		t.Fatalf("once the group exists: %q, %v", text, err)
	}
	if _, err := s.Get(ctx, "foundings/first"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a missing object: %v", err)
	}
	must(t, y.operator.Put(ctx, "secret", strings.NewReader("")))
	if _, err := s.Get(ctx, "secret"); err == nil || errors.Is(err, fs.ErrNotExist) {
		t.Errorf("an object that it may not read: %v", err)
	}

	must(t, s.Create(ctx, "foundings/first", strings.NewReader("one")))
	for who, creator := range map[string]store.Store{"a machine, which may not overwrite": s, "the operator": y.operator} {
		if err := creator.Create(ctx, "foundings/first", strings.NewReader("two")); !errors.Is(err, fs.ErrExist) {
			t.Errorf("%s creates it again: %v", who, err)
		}
	}
	if err := s.Create(ctx, "elsewhere", strings.NewReader("")); err == nil || errors.Is(err, fs.ErrExist) {
		t.Errorf("an object that it may not create: %v", err)
	}
}

func TestListingsHaveEveryPageAndSeeEveryWrite(t *testing.T) {
	s, ctx := newTenancy(t).operator, t.Context()
	for i := range 25 {
		must(t, s.Put(ctx, fmt.Sprintf("status/%02d", i), strings.NewReader("same")))
	}
	before, err := s.List(ctx, "status/")
	must(t, errors.Join(err, s.Put(ctx, "status/00", strings.NewReader("same")), s.Delete(ctx, "never/there")))
	after, err := s.List(ctx, "status/")
	if err != nil || len(after) != 25 || after[24].Key != "status/24" || after[24].Modified.IsZero() || after[0].Version == before[0].Version || after[1] != before[1] {
		t.Errorf("%v, then %v: %v", before, after, err)
	}
	must(t, s.Empty(ctx))
	if left, err := s.List(ctx, ""); err != nil || len(left) > 0 {
		t.Errorf("left: %v, %v", left, err)
	}
}

func TestOnlyAMachineOfTheClusterProvesItself(t *testing.T) {
	y, ctx := newTenancy(t), t.Context()
	y.allow("read instance-family", "read virtual-network-family")
	leader, worker := y.machine("control-plane", "control-plane-0"), y.machine("general", "")
	prove := func(m *machine) string {
		proof, err := m.Prove(ctx, "digest")
		must(t, err)
		return proof
	}
	self, selfErr := worker.Self(ctx)
	verified, err := leader.Verify(ctx, prove(worker), "digest")
	if must(t, errors.Join(selfErr, err)); verified != self || !self.Address.IsValid() || spec.GroupOf(self.Name) != "general" {
		t.Errorf("%+v is taken for %+v", self, verified)
	}

	otherCluster, otherRoots, ended := y.machine("general", ""), y, y.post("instances", launchDetails(bucket.Compartment, "general", ""))
	otherCluster.Name, otherRoots.Front = "slipway-other", ocitest.NewFront(y.Server, "iad")
	proofs := map[string]string{
		"no proof":                       "{}",
		"a proof for another cluster":    prove(otherCluster),
		"a certificate of other roots":   prove(otherRoots.machine("general", "")),
		"another compartment's instance": prove(y.boot(y.post("instances", launchDetails("ocid1.compartment.oc1..theirs", "general", "")))),
		"an instance with no group":      prove(y.machine("", "")),
		"a name outside its group":       prove(y.machine("general", "edge-0")),
		"an instance that has ended":     prove(y.boot(ended)),
	}
	_, err = y.operator.call(ctx, http.MethodDelete, y.operator.core("instances/"+ended.Text("id")), nil, nil)
	must(t, err)
	for name, proof := range proofs {
		if _, err := leader.Verify(ctx, proof, "digest"); !errors.Is(err, fs.ErrPermission) {
			t.Errorf("%s: %v", name, err)
		}
	}
	if _, err := leader.Verify(ctx, prove(worker), "another digest"); !errors.Is(err, fs.ErrPermission) {
		t.Errorf("a proof for another request: %v", err)
	}
}

func TestAProofThatCannotBeCheckedYetIsNotFalse(t *testing.T) {
	y := newTenancy(t)
	proof, err := y.machine("general", "").Prove(t.Context(), "digest")
	must(t, err)
	if _, err := y.machine("control-plane", "control-plane-0").Verify(t.Context(), proof, "digest"); err == nil || errors.Is(err, fs.ErrPermission) {
		t.Errorf("a leader with no rights yet: %v", err)
	}
}

func (y tenancy) pool(size int) string {
	configuration := y.post("instanceConfigurations", emulator.Resource{"instanceDetails": emulator.Resource{"launchDetails": launchDetails(bucket.Compartment, "general", "")}})
	return y.post("instancePools", emulator.Resource{
		"size": size, "instanceConfigurationId": configuration["id"], "freeformTags": emulator.Resource{ClusterTag: bucket.Name},
		"lifecycleManagement": emulator.Resource{"lifecycleActions": emulator.Resource{"preTermination": emulator.Resource{"isEnabled": true}}},
	}).Text("id")
}

func TestAPoolThatShrinksWaitsForTheRelease(t *testing.T) {
	y, ctx := newTenancy(t), t.Context()
	y.allow("read instance-family", "manage instance-pools")
	leader, pool := y.machine("control-plane", "control-plane-0"), y.pool(3)
	y.machine("", "")
	_, err := y.operator.call(ctx, http.MethodPut, y.operator.core("instancePools/"+pool), emulator.Resource{"size": 2}, nil)
	must(t, err)
	machines, err := leader.Machines(ctx)
	leaving := slices.DeleteFunc(slices.Clone(machines), func(m spec.Machine) bool { return !m.Leaving })
	if must(t, err); len(machines) != 4 || len(leaving) != 1 {
		t.Fatalf("%+v", machines)
	}
	must(t, leader.Release(ctx, leaving[0]))
	if now, err := leader.Machines(ctx); err != nil || len(now) != 3 || slices.Contains(now, leaving[0]) {
		t.Errorf("after the release: %+v, %v", now, err)
	}
}
