// Package store is the object store through which the program and the machines talk.
package store

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"time"
)

// Store holds objects by slash-separated key. A missing object is fs.ErrNotExist and no other failure is.
type Store interface {
	Get(ctx context.Context, key string) (io.ReadCloser, error)
	// Put writes an object whole or not at all.
	Put(ctx context.Context, key string, body io.ReadSeeker) error
	// Create is Put that fails with fs.ErrExist if the object exists.
	Create(ctx context.Context, key string, body io.ReadSeeker) error
	// List returns the objects below a prefix that ends in a slash, sorted by key.
	List(ctx context.Context, prefix string) ([]Object, error)
	// Delete succeeds if the object does not exist.
	Delete(ctx context.Context, key string) error
	// Interval is how often it is affordable to poll the store.
	Interval() time.Duration
}

// ErrUnreachable is wrapped when a store lies on the cluster's own machines and none of them answers.
// They may be down, out of reach, or yet to be made.
var ErrUnreachable = errors.New("no core machine answers")

// Object is one entry of a listing.
type Object struct {
	Key string `json:"key"`
	// Modified is by the store's clock.
	Modified time.Time `json:"modified"`
	// Version differs whenever the content may.
	Version string `json:"version"`
}

// Read returns a whole object.
func Read(ctx context.Context, s Store, key string) ([]byte, error) {
	var content bytes.Buffer
	err := Download(ctx, s, key, &content)
	return content.Bytes(), err
}

// ReadJSON returns an object decoded.
func ReadJSON[T any](ctx context.Context, s Store, key string) (*T, error) {
	data, err := Read(ctx, s, key)
	if err != nil {
		return nil, err
	}
	var v T
	if err := json.Unmarshal(data, &v); err != nil {
		return nil, fmt.Errorf("%s: %w", key, err)
	}
	return &v, nil
}

// JSON returns plain data encoded, as the body for Put or Create.
func JSON(v any) io.ReadSeeker {
	data, _ := json.Marshal(v) // plain data always marshals
	return bytes.NewReader(data)
}

// Newest returns the object that was written last, or the zero Object if there is none.
func Newest(objects []Object) Object {
	var newest Object
	for _, o := range objects {
		if o.Modified.After(newest.Modified) {
			newest = o
		}
	}
	return newest
}

// Download copies an object to w.
func Download(ctx context.Context, s Store, key string, w io.Writer) error {
	body, err := s.Get(ctx, key)
	if err != nil {
		return err
	}
	_, err = io.Copy(w, body)
	return errors.Join(err, body.Close())
}
