// Package remote is a cluster on a LAN as whoever runs Pulumi sees it: machines that are reached over SSH,
// some of which hold the store. All that it needs is in the provider's credentials.
package remote

import (
	"context"
	"crypto/ed25519"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"sync"
	"sync/atomic"
	"time"

	"github.com/slipway/slipway/internal/cloud/lan"
	"github.com/slipway/slipway/internal/resource"
	"github.com/slipway/slipway/internal/spec"
	"github.com/slipway/slipway/internal/store"
)

// Operator is a platform.Operator. A process has one for each cluster, which remembers what it has published.
type Operator struct {
	access resource.LANAccess
	signer ed25519.PrivateKey
	// folder is the host of the store's URL.
	folder string
	*publisher

	// logins keeps within the ten unfinished logins that a bastion's sshd allows.
	logins chan struct{}
	// refusal is the first reason not to go on with an update that a connection has shown.
	refusal atomic.Pointer[error]
	// reached says that some machine of the cluster has answered.
	reached atomic.Bool
	// attached holds the names of the machines that this process has attached.
	attached sync.Map
}

var operators sync.Map // by credentials

// Open returns the operator of the cluster that the credentials are for. It connects to nothing yet.
func Open(credentials string) (*Operator, error) {
	o := &Operator{logins: make(chan struct{}, 5)}
	if err := json.Unmarshal([]byte(credentials), &o.access); err != nil || o.access.Secret == "" {
		return nil, errors.New("a store on a LAN can be opened only by a stack on a LAN")
	}
	o.signer = o.key("store")
	o.folder = fmt.Sprintf("%s-%.8s", o.access.Cluster, spec.Digest(public(o.signer)))
	var copies []*lan.Copy
	for _, m := range o.access.Core {
		copies = append(copies, &lan.Copy{Name: m.Name, URL: "http://" + m.Name, Patience: 20 * time.Second, Transport: &http.Transport{
			MaxConnsPerHost: 3, MaxIdleConnsPerHost: 3,
			DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) { return o.openCopy(ctx, m) },
		}})
	}
	o.publisher = newPublisher(copies, o.signer)
	known, _ := operators.LoadOrStore(credentials, o)
	return known.(*Operator), nil
}

// At returns the operator for a store's URL. Of another cluster's store, only what it put in the same bucket can be had.
func At(storeURL *url.URL, credentials string) (*Operator, error) {
	o, err := Open(credentials)
	if err != nil || storeURL.Host == o.folder {
		return o, err
	}
	if o.access.Bucket == nil {
		return nil, fmt.Errorf("%s is another cluster's store: set slipway:etcd.snapshots.bucket to the bucket that it used", storeURL)
	}
	other := &Operator{access: o.access, folder: storeURL.Host, publisher: newPublisher(nil, o.signer)}
	other.Begin()
	return other, nil
}

// StoreURL returns the URL of the cluster's store. It never changes.
func (o *Operator) StoreURL() string { return lan.Scheme + "://" + o.folder }

// Store implements platform.Operator.
func (o *Operator) Store() store.Store { return lan.WithBucket(o.publisher, o.access.Bucket, o.folder) }

// Sweep implements platform.Operator. Kubernetes makes nothing outside the machines.
func (*Operator) Sweep(context.Context, string) ([]string, error) { return nil, nil }

// Check returns what forbids an update before anything is published, and else the bastion's host key,
// which must be the given or else the pinned one.
func (o *Operator) Check(ctx context.Context, pinned string) (bastionKey string, err error) {
	if o.access.Bastion != nil {
		bastion, err := o.bastion(ctx, pinned)
		switch {
		case errors.Is(err, ErrHostKey):
			return "", fmt.Errorf("%w. If you know why it changed, put the new key in slipway:ssh.bastion.hostKey", err)
		case errors.Is(err, lan.ErrSilent) && pinned != "":
			return pinned, nil // a cluster that is out of reach must be able to lose its protection
		case err != nil:
			return "", err
		}
		bastionKey, _ = bastion.hostKey, bastion.Close()
	}
	o.meet(ctx)
	if refusal := o.refusal.Load(); refusal != nil {
		return "", *refusal
	}
	return bastionKey, nil
}

func (o *Operator) bastion(ctx context.Context, pinned string) (*connection, error) {
	o.logins <- struct{}{}
	defer func() { <-o.logins }()
	b := o.access.Bastion
	if b.HostKey != "" {
		pinned = b.HostKey
	}
	return dial(ctx, &net.Dialer{}, b.Address, "the bastion "+b.Address, b.SSHLogin, pinned)
}
