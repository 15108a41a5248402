package remote

import (
	"bytes"
	"fmt"
	"io/fs"
	"net/netip"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/slipway/slipway/internal/cloud/lan"
	"github.com/slipway/slipway/internal/spec"
	"github.com/slipway/slipway/internal/store"
)

const (
	cp0, cp1, cp2, etcd0 = "control-plane-0", "control-plane-1", "control-plane-2", "etcd-0"
	first                = spec.FoundingPrefix + spec.FirstEpoch
)

var poolSpec, coreSpec = spec.Group("general").SpecKey(), spec.ControlPlaneGroup.SpecKey()

func TestWhatIsPublishedBeforeAnyMachineReachesThem(t *testing.T) {
	c := newCluster(t, cp0, etcd0)
	o := c.operator()
	o.Begin()
	c.fails(second(o.Get(t.Context(), spec.ReadyKey)), fs.ErrNotExist)
	c.put(o, coreSpec, "keys")
	c.attach(o, etcd0)
	c.reads(c.attach(o, cp0).Store(), coreSpec, "keys")
	if c.check(c.hosts[etcd0].Mend(t.Context(), time.Hour)); c.holds(etcd0, coreSpec) || !c.holds(etcd0, lan.RecordKey(cp0)) {
		t.Error("etcd's machine must have the records, and not the control plane's spec")
	}
}

func TestSilenceIsNotAnEmptyStore(t *testing.T) {
	c, _ := started(t, cp0, etcd0)
	c.hosts[cp0].power(false)
	c.fails(second(c.again(etcd0).Store().Get(t.Context(), coreSpec)), store.ErrUnreachable)
	c.hosts[etcd0].power(false)
	c.fails(second(c.operator().Get(t.Context(), spec.ReadyKey)), store.ErrUnreachable)
}

func TestACopyThatWasOffCatchesUpAndBringsNothingBack(t *testing.T) {
	c, o := started(t, cp0, cp1, cp2)
	const marker = spec.RetirePrefix + "general-0/boot"
	c.put(o, poolSpec, "old")
	c.put(o, marker, "null")
	c.hosts[cp0].power(false)
	o = c.operator()
	c.put(o, poolSpec, "new")
	c.check(o.Delete(t.Context(), marker))
	c.attach(o, "general-0")
	c.hosts[cp0].power(true)

	c.reads(c.again("general-0").Store(), poolSpec, "new")
	for _, name := range []string{cp1, cp0} {
		c.check(c.again(name).Mend(t.Context(), time.Hour))
	}
	c.hosts[cp1].power(false)
	c.hosts[cp2].power(false)
	worker := c.again("general-0").Store()
	c.reads(worker, poolSpec, "new")
	c.fails(second(worker.Get(t.Context(), marker)), fs.ErrNotExist)
}

func TestALaterUpdateWinsWhateverTheClocks(t *testing.T) {
	c, o := started(t, cp0)
	o.stamps[poolSpec] = time.Now().Add(time.Hour).UnixMilli()
	c.put(o, poolSpec, "from a clock that is ahead")
	c.put(c.operator(), poolSpec, "later")
	c.reads(c.again(cp0).Store(), poolSpec, "later")
}

func TestAStatusIsDatedByItsArrival(t *testing.T) {
	c, o := started(t, cp0)
	key := spec.ControlPlaneGroup.StatusPrefix() + cp0 + "/" + spec.StatusObject
	for _, off := range []time.Duration{time.Hour, -time.Hour} {
		c.check(o.All[0].Write(t.Context(), lan.Entry{Key: key, Stamp: time.Now().Add(off).UnixMilli()}, strings.NewReader(off.String()), true))
		c.reads(o, key, off.String())
		if listed, err := o.List(t.Context(), spec.StatusPrefix); err != nil || time.Since(listed[0].Modified).Abs() > time.Minute {
			t.Errorf("with a clock %s off: %v, %v", off, listed, err)
		}
	}
}

func TestTheOnlyCopyCanBeReplaced(t *testing.T) {
	c, o := started(t, cp0)
	c.put(o, coreSpec, "keys")
	c.check(c.again(cp0).Store().Create(t.Context(), first, strings.NewReader("record")))
	o = c.operator()
	c.reads(o, coreSpec, "keys")
	c.check(os.RemoveAll(string(c.hosts[cp0].disk)))
	c.check(os.Mkdir(string(c.hosts[cp0].disk), 0o700))
	replaced := c.attach(o, cp0).Store()
	c.reads(replaced, coreSpec, "keys")
	c.reads(replaced, first, "record")
}

func TestOneFoundingStands(t *testing.T) {
	c, _ := started(t, cp0, cp1, cp2)
	c.hosts[cp2].power(false)
	if c.fails(c.again(cp0).Store().Create(t.Context(), first, strings.NewReader("early")), lan.ErrSilent); c.holds(cp0, first) {
		t.Fatal("a cluster was founded while a copy was silent")
	}
	c.hosts[cp2].power(true)
	var founders sync.WaitGroup
	for name := range c.hosts {
		founder := c.again(name).Store()
		founders.Go(func() { _ = founder.Create(t.Context(), first, strings.NewReader(name)) })
	}
	founders.Wait()
	stands, err := store.Read(t.Context(), store.Dir(c.hosts[cp0].disk), first)
	c.check(err)
	for _, h := range c.hosts {
		c.reads(store.Dir(h.disk), first, string(stands))
	}
	c.check(store.Dir(c.hosts[cp0].disk).Delete(t.Context(), first))
	if c.fails(c.again(cp0).Store().Create(t.Context(), first, strings.NewReader("blank")), fs.ErrExist); c.holds(cp0, first) {
		t.Error("a blank first copy took a second record")
	}
}

func TestRights(t *testing.T) {
	c, o := started(t, cp0)
	const snapshot, own = spec.SnapshotPrefix + "a.db", spec.PoolStatusPrefix + "general/general-0/"
	c.put(o, coreSpec, "keys")
	c.put(o, poolSpec, "pool")
	core, worker := c.again(cp0).Store(), c.attach(o, "general-0").Store()
	c.check(core.Create(t.Context(), snapshot, strings.NewReader("data")))
	c.put(worker, own+spec.StatusObject, "well")
	for _, key := range []string{coreSpec, snapshot} {
		c.fails(second(worker.Get(t.Context(), key)), fs.ErrNotExist)
	}
	for _, key := range []string{poolSpec, spec.AgentKey("amd64"), lan.RecordKey("general-0"), snapshot, own + "more", spec.PoolStatusPrefix + "general/general-1/" + spec.StatusObject} {
		c.fails(worker.Put(t.Context(), key, strings.NewReader("mine")), fs.ErrPermission)
		c.fails(core.Put(t.Context(), key, strings.NewReader("mine")), fs.ErrPermission)
	}
	c.fails(worker.Create(t.Context(), first, strings.NewReader("mine")), fs.ErrPermission)
	if worker.Put(t.Context(), own+spec.LogObject, bytes.NewReader(make([]byte, 2<<20))) == nil {
		t.Error("a worker can fill the disk")
	}

	c.check(o.Delete(t.Context(), lan.RecordKey("general-0")))
	if c.fails(second(c.again("general-0").Store().Get(t.Context(), poolSpec)), fs.ErrPermission); c.holds(cp0, own+spec.StatusObject) {
		t.Error("a machine that was removed has left its status")
	}
	c.attach(o, "general-0")
	c.fails(second(c.machine(o, "general-0", "an earlier one", netip.Prefix{}).Store().Get(t.Context(), poolSpec)), fs.ErrPermission)
}

func TestASpecThatWasChangedOnACopyIsNotUsed(t *testing.T) {
	c, o := started(t, cp0, cp1)
	c.put(o, poolSpec, "genuine")
	worker, disk := c.attach(o, "general-0").Store(), store.Dir(c.hosts[cp0].disk)
	sealed, err := store.Read(t.Context(), disk, poolSpec)
	c.check(err)
	c.check(disk.WriteAt(poolSpec, bytes.NewReader(bytes.Replace(sealed, []byte("genuine"), []byte("changed"), 1)), true, time.Now().Add(time.Hour)))
	c.reads(worker, poolSpec, "genuine")
	c.hosts[cp1].power(false)
	if _, err := worker.Get(t.Context(), poolSpec); !strings.Contains(fmt.Sprint(err), "signature") {
		t.Errorf("got %v", err)
	}
}

func TestProofs(t *testing.T) {
	c, o := started(t, cp0)
	leased := c.machine(o, "general-1", "id", netip.MustParsePrefix("127.0.0.0/8"))
	c.put(o, lan.RecordKey("general-1"), string(encode(leased.Record)))
	for m, address := range map[*lan.Machine]string{c.attach(o, "general-0"): "10.0.0.5", leased: "127.0.0.1"} {
		proof, err := m.Prove(t.Context(), "digest")
		c.check(err)
		if sender, err := c.hosts[cp0].Verify(t.Context(), proof, "digest"); err != nil || sender.Name != m.Name || sender.Address.String() != address {
			t.Errorf("got %v, %v", sender, err)
		}
		c.fails(second(c.hosts[cp0].Verify(t.Context(), proof, "another")), fs.ErrPermission)
		for _, wrong := range []string{"", strings.Replace(proof, m.Name, cp0, 1), strings.Replace(proof, m.Name, "general-9", 1), strings.Replace(proof, address, "127.0.0.9", 1)} {
			c.fails(second(c.hosts[cp0].Verify(t.Context(), wrong, "digest")), fs.ErrPermission)
		}
	}
}

func TestSnapshotsSpreadAndExpire(t *testing.T) {
	c, _ := started(t, cp0, etcd0)
	// The cluster has been off for a month.
	for days, name := range map[int]string{30: "newest.db", 40: "kept.db", 50: "old.db"} {
		c.check(store.Dir(c.hosts[etcd0].disk).WriteAt(spec.SnapshotPrefix+name, strings.NewReader("data"), false, time.Now().AddDate(0, 0, -days)))
	}
	for _, name := range []string{cp0, etcd0} {
		c.check(c.again(name).Mend(t.Context(), 14*24*time.Hour))
		held := slices.DeleteFunc([]string{"newest.db", "kept.db", "old.db"}, func(file string) bool { return !c.holds(name, spec.SnapshotPrefix+file) })
		if fmt.Sprint(held) != "[newest.db kept.db]" {
			t.Errorf("%s holds %v", name, held)
		}
	}
}
