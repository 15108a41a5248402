package host

import (
	"context"
	"crypto/hmac"
	"errors"
	"io/fs"
	"log"
	"net/http"
	"strings"
	"time"

	"github.com/slipway/slipway/internal/cloud/local"
	"github.com/slipway/slipway/internal/kit"
	"github.com/slipway/slipway/internal/spec"
	"github.com/slipway/slipway/internal/store"
)

// ServeGateway serves the mirror, the store and machines' identities, and expires snapshots.
// It is run in the hub, and returns only on failure.
func (s Site) ServeGateway() error {
	n, err := s.network()
	if err != nil {
		return err
	}
	go func() {
		for ; ; time.Sleep(10 * time.Minute) {
			if err := s.ExpireSnapshots(context.Background(), time.Now()); err != nil {
				log.Print(err)
			}
		}
	}()
	server := http.Server{Addr: n.gateway().String() + ":80", Handler: s.gateway(n.Mirror), ReadHeaderTimeout: time.Minute}
	return server.ListenAndServe()
}

// ExpireSnapshots deletes those older than the site keeps, but never the newest.
func (s Site) ExpireSnapshots(ctx context.Context, now time.Time) error {
	days, err := load[int](s.path("snapshot-days.json"))
	snapshots, listErr := s.Store().List(ctx, spec.SnapshotPrefix)
	if err := errors.Join(err, listErr); err != nil {
		return err
	}
	newest := store.Newest(snapshots)
	for _, o := range snapshots {
		if o != newest && o.Modified.AddDate(0, 0, days).Before(now) {
			err = errors.Join(err, s.Store().Delete(ctx, o.Key))
		}
	}
	return err
}

func (s Site) gateway(mirror string) http.Handler {
	mux := http.NewServeMux()
	mux.Handle("/", kit.MirrorHandler(mirror))
	// A route needs one right on the key in its path, or none, and answers with a stream or with JSON.
	route := func(pattern string, right spec.Right, answer func(r *http.Request, caller Machine, key string) (any, error)) {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			identity, key := r.Header.Get(local.IdentityHeader), r.PathValue("key")
			caller, err := s.identify(identity, func(m Machine) string { return m.Identity })
			if err == nil && right != "" && !caller.Group.May(caller.Principal, right, key) {
				err = fs.ErrPermission
			}
			var value any
			if err == nil {
				value, err = answer(r, caller, key)
			}
			store.Respond(w, value, err)
		})
	}
	route("GET /store/{key...}", spec.Read, func(r *http.Request, _ Machine, key string) (any, error) { return s.Store().Get(r.Context(), key) })
	route("GET /list/{key...}", spec.Read, func(r *http.Request, _ Machine, key string) (any, error) { return s.Store().List(r.Context(), key) })
	route("PUT /store/{key...}", spec.WriteOwn, func(r *http.Request, _ Machine, key string) (any, error) {
		return nil, s.Store().Write(key, r.Body, true)
	})
	route("POST /store/{key...}", spec.Create, func(r *http.Request, _ Machine, key string) (any, error) {
		return nil, s.Store().Write(key, r.Body, false)
	})
	route("DELETE /store/{key...}", "", func(*http.Request, Machine, string) (any, error) { return nil, fs.ErrPermission })
	route("GET /self", "", func(_ *http.Request, caller Machine, _ string) (any, error) { return caller.Machine, nil })
	route("GET /verify", "", func(r *http.Request, _ Machine, _ string) (any, error) {
		m, err := s.identify(r.FormValue("proof"), func(m Machine) string { return local.Proof(m.Identity, r.FormValue("digest")) })
		return m.Machine, err
	})
	route("GET /machines", "", func(*http.Request, Machine, string) (any, error) {
		records, err := s.Machines()
		machines := make([]spec.Machine, len(records))
		for i, m := range records {
			machines[i] = m.Machine
		}
		return machines, err
	})
	return mux
}

// identify returns the machine named at the start of claim, if the claim is what expected says.
func (s Site) identify(claim string, expected func(Machine) string) (Machine, error) {
	name, _, _ := strings.Cut(claim, ":")
	if strings.ContainsAny(name, "./") {
		return Machine{}, fs.ErrPermission
	}
	m, err := s.Machine(name)
	if errors.Is(err, fs.ErrNotExist) || err == nil && !hmac.Equal([]byte(claim), []byte(expected(m))) {
		return Machine{}, fs.ErrPermission
	}
	return m, err
}
