package lan

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"slices"
	"strings"

	"github.com/slipway/slipway/internal/cloud/aws"
	"github.com/slipway/slipway/internal/resource"
	"github.com/slipway/slipway/internal/spec"
	"github.com/slipway/slipway/internal/store"
)

// WithBucket returns a store whose new backups go to a folder of a bucket, if there is one.
// Those from before there was a bucket can still be read.
func WithBucket(s store.Store, b *resource.Bucket, folder string) store.Store {
	if b == nil {
		return s
	}
	return bucketed{s, aws.Compatible(*b), folder + "/"}
}

type bucketed struct {
	store.Store
	bucket store.Store
	folder string
}

func isBackup(key string) bool { return strings.HasPrefix(key, spec.BackupPrefix) }

func (b bucketed) Get(ctx context.Context, key string) (io.ReadCloser, error) {
	if isBackup(key) {
		if body, err := b.bucket.Get(ctx, b.folder+key); !errors.Is(err, fs.ErrNotExist) {
			return body, err
		}
	}
	return b.Store.Get(ctx, key)
}

func (b bucketed) Put(ctx context.Context, key string, body io.ReadSeeker) error {
	if isBackup(key) {
		return b.bucket.Put(ctx, b.folder+key, body)
	}
	return b.Store.Put(ctx, key, body)
}

// Create makes no conditional write, which some services refuse. A backup's name says what it holds.
func (b bucketed) Create(ctx context.Context, key string, body io.ReadSeeker) error {
	if !isBackup(key) {
		return b.Store.Create(ctx, key, body)
	}
	earlier, err := b.Store.List(ctx, spec.BackupKeyPrefix)
	for _, o := range earlier {
		content, readErr := store.Read(ctx, b.Store, o.Key)
		if err = errors.Join(err, readErr); err == nil {
			err = b.Put(ctx, o.Key, strings.NewReader(string(content)))
		}
	}
	if err != nil {
		return err
	}
	return b.Put(ctx, key, body)
}

func (b bucketed) List(ctx context.Context, prefix string) ([]store.Object, error) {
	own, err := b.Store.List(ctx, prefix)
	if !isBackup(prefix) || err != nil && !errors.Is(err, store.ErrUnreachable) {
		return own, err
	}
	objects, err := b.bucket.List(ctx, b.folder+prefix)
	for i := range objects {
		objects[i].Key = strings.TrimPrefix(objects[i].Key, b.folder)
	}
	objects = append(objects, own...)
	slices.SortStableFunc(objects, func(a, b store.Object) int { return strings.Compare(a.Key, b.Key) })
	return slices.CompactFunc(objects, func(a, b store.Object) bool { return a.Key == b.Key }), err
}
