// Package lan is a plain network at run time. Every core machine holds a copy of the store and serves
// it to the cluster's machines. A writer writes to all the copies that answer, a reader takes the newest
// that any has, and each copy fetches what it has missed. Package remote is the operator's side.
package lan

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"github.com/slipway/slipway/internal/spec"
	"github.com/slipway/slipway/internal/store"
)

// StorePath is where a core machine keeps its copy.
const StorePath = "/var/lib/slipway/store"

// Entry is an object in one copy. An empty one marks a deletion, so that no other copy brings the object back.
type Entry struct {
	Key string `json:"key"`
	// Stamp is set by the writer, in milliseconds, and is the same in every copy.
	Stamp int64 `json:"stamp"`
	Size  int64 `json:"size"`
	// Age is how long the copy has had it. Unlike a time, it means the same on a machine with another clock.
	Age time.Duration `json:"age"`
}

// Holds reports whether a group's machines keep the object of a key, or some below a prefix.
// Those of etcd are not trusted with the control plane's keys.
func Holds(group spec.Group, key string) bool {
	foreign := strings.HasPrefix(key, spec.SpecPrefix) && !strings.HasPrefix(key, path.Dir(group.SpecKey())+"/") ||
		strings.HasPrefix(key, spec.PoolStatusPrefix)
	return group == spec.ControlPlaneGroup || group == spec.EtcdGroup && !foreign
}

func isStatus(key string) bool { return strings.HasPrefix(key, spec.StatusPrefix) }

func isPrefix(key string) bool { return key == "" || strings.HasSuffix(key, "/") }

// Disk is the directory of one copy. A file's time of modification is its stamp.
type Disk string

// list returns the object of a key, or those below a prefix.
func (d Disk) list(key string) ([]Entry, error) {
	start := path.Clean(key)
	if !fs.ValidPath(start) {
		return nil, fs.ErrInvalid
	}
	// A copy that is not there is not an empty one.
	if _, err := os.Stat(string(d)); err != nil {
		return nil, errors.New(err.Error())
	}
	var entries []Entry
	err := fs.WalkDir(os.DirFS(string(d)), start, func(name string, file fs.DirEntry, err error) error {
		var info unix.Stat_t
		if err == nil && !file.IsDir() && !strings.HasPrefix(name, ".") && (isPrefix(key) || name == key) {
			if err = unix.Stat(filepath.Join(string(d), name), &info); err == nil {
				entries = append(entries, Entry{name, info.Mtim.Nano() / 1e6, info.Size, time.Since(time.Unix(info.Ctim.Unix())).Abs()})
			}
		}
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		return err
	})
	return entries, err
}

// write keeps what has a later stamp, except a status, whose writer's clock may have been set back.
func (d Disk) write(key string, stamp int64, body io.Reader, replace bool) error {
	held, err := d.list(key)
	if err != nil || replace && !isStatus(key) && len(held) > 0 && held[0].Stamp >= stamp {
		return err
	}
	if err := store.Dir(d).WriteAt(key, body, replace, time.UnixMilli(stamp)); err != nil {
		return err
	}
	// A machine that has been removed leaves no status behind.
	if name := path.Base(path.Dir(key)); key == RecordKey(name) {
		if _, err := d.record(name); errors.Is(err, fs.ErrNotExist) {
			return os.RemoveAll(filepath.Join(string(d), spec.GroupOf(name).StatusPrefix(), name))
		}
	}
	return nil
}

// record returns what this copy knows of a machine. Its signature was checked when it was fetched.
func (d Disk) record(name string) (*Record, error) {
	sealed, err := store.Read(context.Background(), store.Dir(d), RecordKey(name))
	if err != nil {
		return nil, err
	} else if len(sealed) < sealSize {
		return nil, fs.ErrNotExist
	}
	return parseRecord(sealed[sealSize:])
}
