package lan

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"github.com/slipway/slipway/internal/spec"
	"github.com/slipway/slipway/internal/store"
)

// snapshotShare is the part of its disk that a machine gives to snapshots: a full disk would stop etcd.
const snapshotShare = 4

// Mend fetches what a group's machine should hold and lacks, and drops the snapshots that it need not keep.
func (d Disk) Mend(ctx context.Context, s *Copies, group spec.Group, keep time.Duration) error {
	found, err := s.Find(ctx, "")
	own, ownErr := d.list("")
	var disk unix.Statfs_t
	if err := errors.Join(err, ownErr, unix.Statfs(string(d), &disk)); err != nil {
		return err
	}
	var snapshots []Entry
	for key, held := range found {
		if strings.HasPrefix(key, spec.SnapshotPrefix) {
			snapshots = append(snapshots, held[0].Entry)
		}
	}
	unwanted := expired(snapshots, time.Now(), keep, int64(disk.Blocks)*int64(disk.Bsize)/snapshotShare) //nolint:unconvert // their types differ on macOS
	stamps := map[string]int64{}
	for _, e := range own {
		stamps[e.Key] = e.Stamp
	}
	// Backwards, so that backups come last and the newest of them first.
	for _, key := range slices.Backward(slices.Sorted(maps.Keys(found))) {
		stamp, has := stamps[key]
		if !unwanted[key] && !isStatus(key) && Holds(group, key) && (!has || stamp < found[key][0].Stamp && !createOnly(key)) {
			err = cmp.Or(err, d.fetch(ctx, s, found[key]))
		}
	}
	for key := range unwanted {
		// Only once it has what is newer.
		if _, has := stamps[key]; has && err == nil {
			err = store.Dir(d).Delete(ctx, key)
		}
	}
	return errors.Join(err, d.dropUploads())
}

func createOnly(key string) bool {
	return strings.HasPrefix(key, spec.FoundingPrefix) || strings.HasPrefix(key, spec.BackupPrefix)
}

func (d Disk) fetch(ctx context.Context, s *Copies, versions []Held) error {
	e, body, err := s.Open(ctx, versions)
	if err != nil {
		return err
	}
	return errors.Join(d.write(e.Key, e.Stamp, body, true), body.Close())
}

// expired returns the keys of the snapshots that are too old or do not fit. The newest is never among them,
// and age counts from it at the latest, so neither a wrong clock nor a long outage takes the backups away.
func expired(snapshots []Entry, now time.Time, keep time.Duration, room int64) map[string]bool {
	slices.SortFunc(snapshots, func(a, b Entry) int { return cmp.Compare(b.Stamp, a.Stamp) })
	keys := map[string]bool{}
	for i, e := range snapshots {
		if room -= e.Size; i > 0 && (room < 0 || e.Stamp < min(now.UnixMilli(), snapshots[0].Stamp)-keep.Milliseconds()) {
			keys[e.Key] = true
		}
	}
	return keys
}

// dropUploads deletes what a writer that was killed has left.
func (d Disk) dropUploads() error {
	names, err := filepath.Glob(filepath.Join(string(d), store.UploadPrefix+"*"))
	for _, name := range names {
		var info unix.Stat_t
		if unix.Stat(name, &info) == nil && time.Since(time.Unix(info.Ctim.Unix())) > time.Hour {
			err = errors.Join(err, os.RemoveAll(name))
		}
	}
	return err
}
