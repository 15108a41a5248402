// Package local is the local cloud at run time. Its machines talk to a service on their gateway
// as a cloud's talk to its API; package host runs that service and the machines.
package local

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/slipway/slipway/internal/platform"
	"github.com/slipway/slipway/internal/spec"
	"github.com/slipway/slipway/internal/store"
)

// IdentityPath holds, for root alone, the header line that tells the gateway which machine is calling.
const IdentityPath = "/etc/slipway/identity"

// IdentityHeader's value is <machine>:<token>.
const IdentityHeader = "Slipway-Identity"

// Proof returns a machine's evidence that it sent the request with this digest.
func Proof(identity, digest string) string {
	name, _, _ := strings.Cut(identity, ":")
	mac := hmac.New(sha256.New, []byte(identity))
	mac.Write([]byte(digest))
	return name + ":" + hex.EncodeToString(mac.Sum(nil))
}

// Client is one machine's view of the gateway. It is both the platform and its store.
type Client struct {
	Gateway, Identity string
}

// Connect returns the client of the machine that this runs on.
func Connect(gateway *url.URL) (*Client, error) {
	line, err := os.ReadFile(IdentityPath)
	return &Client{gateway.String(), strings.TrimSpace(strings.TrimPrefix(string(line), IdentityHeader+":"))}, err
}

var transport = &http.Transport{
	DialContext: (&net.Dialer{Timeout: 2 * time.Second}).DialContext, ResponseHeaderTimeout: 30 * time.Second,
}

func (c *Client) call(ctx context.Context, method, path string, body io.Reader) (io.ReadCloser, error) {
	if body != nil {
		body = io.NopCloser(body) // the caller's file stays open
	}
	request, err := http.NewRequestWithContext(ctx, method, c.Gateway+path, body)
	if err != nil {
		return nil, err
	}
	request.Header.Set(IdentityHeader, c.Identity)
	response, err := transport.RoundTrip(request)
	if err != nil {
		return nil, fmt.Errorf("the store cannot be reached: %s", err.Error())
	}
	answer, err := store.Answer(response)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return answer, nil
}

func ask[T any](ctx context.Context, c *Client, path string) (T, error) {
	var answer T
	body, err := c.call(ctx, http.MethodGet, path, nil)
	if err != nil {
		return answer, err
	}
	err = json.NewDecoder(body).Decode(&answer)
	return answer, errors.Join(err, body.Close())
}

func (c *Client) send(ctx context.Context, method, key string, content io.Reader) error {
	body, err := c.call(ctx, method, "/store/"+key, content)
	if err != nil {
		return err
	}
	return body.Close()
}

// Get implements store.Store.
func (c *Client) Get(ctx context.Context, key string) (io.ReadCloser, error) {
	return c.call(ctx, http.MethodGet, "/store/"+key, nil)
}

// Put implements store.Store.
func (c *Client) Put(ctx context.Context, key string, body io.ReadSeeker) error {
	return c.send(ctx, http.MethodPut, key, body)
}

// Create implements store.Store.
func (c *Client) Create(ctx context.Context, key string, body io.ReadSeeker) error {
	return c.send(ctx, http.MethodPost, key, body)
}

// Delete implements store.Store.
func (c *Client) Delete(ctx context.Context, key string) error {
	return c.send(ctx, http.MethodDelete, key, nil)
}

// List implements store.Store.
func (c *Client) List(ctx context.Context, prefix string) ([]store.Object, error) {
	return ask[[]store.Object](ctx, c, "/list/"+prefix)
}

// Interval implements store.Store.
func (*Client) Interval() time.Duration { return time.Second }

// Store implements platform.Machine.
func (c *Client) Store() store.Store { return c }

// Self implements platform.Machine.
func (c *Client) Self(ctx context.Context) (spec.Machine, error) {
	return ask[spec.Machine](ctx, c, "/self")
}

// MountVolume implements platform.Machine. The host binds the volume before the machine boots.
func (*Client) MountVolume(context.Context, string) error { return nil }

// Prove implements platform.Machine.
func (c *Client) Prove(_ context.Context, digest string) (string, error) {
	return Proof(c.Identity, digest), nil
}

// Verify implements platform.Machine.
func (c *Client) Verify(ctx context.Context, proof, digest string) (spec.Machine, error) {
	return ask[spec.Machine](ctx, c, "/verify?"+url.Values{"proof": {proof}, "digest": {digest}}.Encode())
}

// Machines implements platform.Machine.
func (c *Client) Machines(ctx context.Context) ([]spec.Machine, error) {
	return ask[[]spec.Machine](ctx, c, "/machines")
}

// Release implements platform.Machine. No local machine is ever Leaving.
func (*Client) Release(context.Context, spec.Machine) error { return errors.ErrUnsupported }

// Login implements platform.Machine. The local cloud has no registry that needs one.
func (*Client) Login(context.Context, string) (platform.Login, error) {
	return platform.Login{}, errors.ErrUnsupported
}

// Operator is the local cloud as the provider sees it: the directory of a store.
type Operator string

// Store implements platform.Operator.
func (o Operator) Store() store.Store { return store.Dir(o) }

// Sweep implements platform.Operator. Kubernetes makes nothing outside local machines.
func (Operator) Sweep(context.Context, string) ([]string, error) { return nil, nil }
