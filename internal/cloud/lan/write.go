package lan

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"
	"time"

	"github.com/slipway/slipway/internal/spec"
)

// Put implements store.Store, for a machine's status. No copy fetches a status from another, so a worker, which
// reports seldom, also tries those that were down.
func (s *Copies) Put(ctx context.Context, key string, body io.ReadSeeker) error {
	content, err := io.ReadAll(body)
	if err != nil {
		return err
	}
	e, copies := Entry{Key: key, Stamp: time.Now().UnixMilli(), Size: int64(len(content))}, s.Answering(key)
	if strings.HasPrefix(key, spec.PoolStatusPrefix) {
		copies = s.holders(key)
	}
	return Each(copies, func(c *Copy) error { return c.Write(ctx, e, bytes.NewReader(content), true) })
}

// Create implements store.Store. Writers go through the copies in the same order, so the first copy decides between them.
// A founding needs an answer from every copy: one that is silent may hold an earlier record, or take a rival one.
func (s *Copies) Create(ctx context.Context, key string, body io.ReadSeeker) error {
	copies, needsAll := s.Answering(key), strings.HasPrefix(key, spec.FoundingPrefix)
	if needsAll {
		copies = s.holders(key)
	}
	for _, c := range copies {
		if held, err := c.List(ctx, key); len(held) > 0 {
			return fmt.Errorf("%s: %w", key, fs.ErrExist)
		} else if err != nil && needsAll {
			return err
		}
	}
	size, err := body.Seek(0, io.SeekEnd)
	if err != nil {
		return err
	}
	e := Entry{Key: key, Stamp: time.Now().UnixMilli(), Size: size}
	var failures []error
	for _, c := range copies {
		_, err := body.Seek(0, io.SeekStart)
		if err == nil {
			err = c.Write(ctx, e, body, false)
		}
		if errors.Is(err, fs.ErrExist) || err != nil && needsAll {
			return err
		} else if err != nil {
			failures = append(failures, err)
		}
	}
	if len(failures) < len(copies) {
		return nil
	}
	return errors.Join(failures...)
}

// Delete implements store.Store. No machine may.
func (*Copies) Delete(context.Context, string) error { return fs.ErrPermission }
