package oci

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/oracle/oci-go-sdk/v65/common"

	"github.com/slipway/slipway/internal/store"
)

// client sends signed requests to the services of a cluster's region.
type client struct {
	Bucket
	http *http.Client
	// keys returns what to sign with. denied says that the last such was refused.
	keys func(denied bool) (common.KeyProvider, error)
}

func newHTTPClient() *http.Client {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.ResponseHeaderTimeout, transport.MaxIdleConnsPerHost = time.Minute, 32
	return &http.Client{Transport: transport}
}

// request is one call, which can be sent more than once.
type request struct {
	method, url string
	header      http.Header
	body        io.ReadSeeker
}

func (c client) send(ctx context.Context, r request, denied bool) (*http.Response, error) {
	keys, err := c.keys(denied)
	if err != nil {
		return nil, fmt.Errorf("no OCI credentials: %w", err)
	}
	req, err := http.NewRequestWithContext(ctx, r.method, r.url, nil)
	if err != nil {
		return nil, err
	}
	req.Header.Set("Date", time.Now().UTC().Format(http.TimeFormat))
	for name := range r.header {
		req.Header.Set(name, r.header.Get(name))
	}
	if r.body != nil {
		size, sizeErr := r.body.Seek(0, io.SeekEnd)
		if _, err := r.body.Seek(0, io.SeekStart); errors.Join(sizeErr, err) != nil {
			return nil, errors.Join(sizeErr, err)
		}
		if req.ContentLength = size; size > 0 {
			req.Body = io.NopCloser(r.body)
		}
	}
	// Object Storage wants no signature over an object, which would have to be held in memory.
	signer := common.RequestSignerExcludeBody(keys)
	if req.Header.Get("Content-Type") == "application/json" {
		signer = common.DefaultRequestSigner(keys)
	}
	if err := signer.Sign(req); err != nil {
		return nil, fmt.Errorf("no OCI credentials: %w", err)
	}
	resp, err := c.http.Do(req)
	if err != nil || resp.StatusCode/100 == 2 {
		return resp, err
	}
	defer func() { _ = resp.Body.Close() }()
	refused := &refusal{status: resp.StatusCode, Message: http.StatusText(resp.StatusCode)}
	_ = json.NewDecoder(io.LimitReader(resp.Body, 1<<16)).Decode(refused) // the status alone still says something
	return nil, refused
}

// do returns a successful answer. It tries again after a passing fault, and once after a denial,
// since a token knows only the dynamic groups that its instance was in when it was issued.
func (c client) do(ctx context.Context, r request) (*http.Response, error) {
	const attempts = 4
	denied := false
	for attempt := 1; ; attempt++ {
		resp, err := c.send(ctx, r, denied)
		if err == nil {
			return resp, nil
		}
		why := refusalOf(err)
		_, unreachable := errors.AsType[*url.Error](err)
		if why.denies() && !denied {
			denied = true
			continue
		}
		passing := unreachable || why.status == http.StatusTooManyRequests || why.status >= 500 || why.Code == "ConcurrentObjectUpdate"
		if !passing || attempt >= attempts || sleep(ctx, 100*time.Millisecond<<attempt) != nil {
			return nil, fmt.Errorf("%s %s: %w", r.method, strings.TrimPrefix(r.url, "https://"), err)
		}
	}
}

// call sends in as JSON unless it is nil, reads the answer into out unless that is nil, and returns the token of the next page.
func (c client) call(ctx context.Context, method, address string, in, out any) (next string, err error) {
	r := request{method: method, url: address}
	if in != nil {
		r.header, r.body = http.Header{"Content-Type": {"application/json"}}, store.JSON(in)
	}
	resp, err := c.do(ctx, r)
	if err != nil {
		return "", err
	}
	defer func() { _ = resp.Body.Close() }()
	if out != nil {
		err = json.NewDecoder(resp.Body).Decode(out)
	}
	return resp.Header.Get("Opc-Next-Page"), err
}

// core returns the address of something in the API of Compute, Networking and Block Volume.
func (c client) core(path string) string { return "https://" + c.Host("iaas") + "/20160918/" + path }

// page is one of a listing. The older services answer with a bare list.
type page[T any] struct{ Items []T }

func (p *page[T]) UnmarshalJSON(data []byte) error {
	if strings.HasPrefix(string(data), "[") {
		return json.Unmarshal(data, &p.Items)
	}
	return json.Unmarshal(data, (*struct{ Items []T })(p))
}

// list returns every page of a listing of the cluster's compartment. filter holds pairs of a parameter and its value.
func list[T any](ctx context.Context, c client, address string, filter ...string) (all []T, err error) {
	query := url.Values{"compartmentId": {c.Compartment}}
	for i := 0; i < len(filter); i += 2 {
		query.Set(filter[i], filter[i+1])
	}
	for {
		var p page[T]
		next, err := c.call(ctx, http.MethodGet, address+"?"+query.Encode(), nil, &p)
		if all = append(all, p.Items...); err != nil || next == "" {
			return all, err
		}
		query.Set("page", next)
	}
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(d):
		return nil
	}
}

// refusal is an error that a service answered with.
type refusal struct {
	status        int
	Code, Message string
}

func (r *refusal) Error() string { return fmt.Sprintf("%s (%d): %s", r.Code, r.status, r.Message) }

// denies reports whether the caller may lack the right. OCI answers that as it does for what is not there.
func (r *refusal) denies() bool {
	return r.status == http.StatusUnauthorized || r.status == http.StatusNotFound && r.Code != "ObjectNotFound"
}

// refusalOf returns the service's answer, which is empty if it gave none.
func refusalOf(err error) *refusal {
	if r, ok := errors.AsType[*refusal](err); ok {
		return r
	}
	return &refusal{}
}

// item is what all resources have in common.
type item struct {
	ID, DisplayName, LifecycleState string
	FreeformTags                    map[string]string
	DefinedTags                     map[string]map[string]any
}

func (i item) gone() bool { return i.LifecycleState == "TERMINATED" || i.LifecycleState == "DELETED" }
