package oci

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"time"

	"github.com/slipway/slipway/internal/store"
)

// objects is a store.Store in a bucket.
type objects struct{ client }

func (o objects) address() string { return "https://" + o.Host("objectstorage") + o.Path() }

func (o objects) object(ctx context.Context, method, key string, header http.Header, body io.ReadSeeker) (io.ReadCloser, error) {
	resp, err := o.do(ctx, request{method, o.address() + (&url.URL{Path: "/" + key}).EscapedPath(), header, body})
	if err != nil {
		return nil, err
	}
	return resp.Body, nil
}

func (o objects) write(ctx context.Context, method, key string, header http.Header, body io.ReadSeeker) error {
	answer, err := o.object(ctx, method, key, header, body)
	if err != nil {
		return err
	}
	return answer.Close()
}

// hides reports whether a denial stands for an object's being there, or not being there, as asked.
// The rights that a call needs depend on that, and a listing tells.
func (o objects) hides(ctx context.Context, denial error, key string, there bool) bool {
	if !refusalOf(denial).denies() {
		return false
	}
	found, err := o.List(ctx, key)
	return err == nil && there == (len(found) > 0 && found[0].Key == key)
}

func (o objects) Get(ctx context.Context, key string) (io.ReadCloser, error) {
	body, err := o.object(ctx, http.MethodGet, key, nil, nil)
	if refusalOf(err).Code == "ObjectNotFound" || o.hides(ctx, err, key, false) {
		return nil, fmt.Errorf("oci://%s/%s: %w", o.Name, key, fs.ErrNotExist)
	}
	return body, err
}

func (o objects) Put(ctx context.Context, key string, body io.ReadSeeker) error {
	return o.write(ctx, http.MethodPut, key, nil, body)
}

func (o objects) Create(ctx context.Context, key string, body io.ReadSeeker) error {
	err := o.write(ctx, http.MethodPut, key, http.Header{"If-None-Match": {"*"}}, body)
	if refusalOf(err).status == http.StatusPreconditionFailed || o.hides(ctx, err, key, true) {
		return fmt.Errorf("oci://%s/%s: %w", o.Name, key, fs.ErrExist)
	}
	return err
}

func (o objects) Delete(ctx context.Context, key string) error {
	if err := o.write(ctx, http.MethodDelete, key, nil, nil); refusalOf(err).Code != "ObjectNotFound" {
		return err
	}
	return nil
}

func (o objects) List(ctx context.Context, prefix string) ([]store.Object, error) {
	var all []store.Object
	query := url.Values{"prefix": {prefix}, "fields": {"name,etag,timeModified"}}
	for {
		var listing struct {
			NextStartWith string
			Objects       []struct {
				Name, ETag   string
				TimeModified time.Time
			}
		}
		if _, err := o.call(ctx, http.MethodGet, o.address()+"?"+query.Encode(), nil, &listing); err != nil {
			return nil, err
		}
		for _, found := range listing.Objects {
			all = append(all, store.Object{Key: found.Name, Modified: found.TimeModified, Version: fmt.Sprint(found.TimeModified.UnixMilli(), found.ETag)})
		}
		if listing.NextStartWith == "" {
			return all, nil
		}
		query.Set("start", listing.NextStartWith)
	}
}

func (objects) Interval() time.Duration { return 5 * time.Second }
