package lan

import (
	"crypto/ed25519"
	"errors"
	"io"
	"io/fs"
	"net"
	"net/http"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/slipway/slipway/internal/spec"
	"github.com/slipway/slipway/internal/store"
)

// statusLimit keeps a worker from filling the disk that etcd is on.
const statusLimit = 1 << 20

// rights says whether a caller has a right on a key.
type rights func(right spec.Right, key string) bool

// handler serves the copy to the callers that identify knows. The operator and older agents speak to it, so it stays as it is.
func (d Disk) handler(identify func(*http.Request) (rights, error)) http.Handler {
	mux := http.NewServeMux()
	route := func(pattern string, right spec.Right, answer func(r *http.Request, may rights, key string) (any, error)) {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			may, err := identify(r)
			key := r.PathValue("key")
			if err == nil && right != "" && (isPrefix(key) || !may(right, key)) {
				err = fs.ErrPermission
			}
			if isStatus(key) {
				r.Body = http.MaxBytesReader(w, r.Body, statusLimit)
			}
			var value any
			if err == nil {
				value, err = answer(r, may, key)
			}
			store.Respond(w, value, err)
		})
	}
	write := func(r *http.Request, _ rights, key string) (any, error) {
		stamp, err := strconv.ParseInt(r.URL.Query().Get("stamp"), 10, 64)
		if err != nil {
			return nil, err
		}
		return nil, d.write(key, stamp, r.Body, r.Method == http.MethodPut)
	}
	route("GET /list/{key...}", "", func(_ *http.Request, may rights, key string) (any, error) {
		entries, err := d.list(key)
		return slices.DeleteFunc(entries, func(e Entry) bool { return !may(spec.Read, e.Key) }), err
	})
	route("GET /object/{key...}", spec.Read, func(r *http.Request, _ rights, key string) (any, error) { return store.Dir(d).Get(r.Context(), key) })
	route("PUT /object/{key...}", spec.WriteOwn, write)
	route("POST /object/{key...}", spec.Create, write)
	return mux
}

// identify knows a machine by the key of its certificate, for as long as its record names that key.
func (d Disk) identify(r *http.Request) (rights, error) {
	certificate := r.TLS.PeerCertificates[0]
	name := certificate.Subject.CommonName
	record, err := d.record(name)
	if errors.Is(err, fs.ErrNotExist) || err == nil && !ed25519.PublicKey(record.Key).Equal(certificate.PublicKey) {
		return nil, fs.ErrPermission
	}
	group := spec.GroupOf(name)
	return func(right spec.Right, key string) bool {
		if right == spec.WriteOwn && !slices.Contains([]string{spec.StatusObject, spec.LogObject}, strings.TrimPrefix(key, path.Join(group.StatusPrefix(), name)+"/")) {
			return false
		}
		return group.May(name, right, key) || right == spec.Read && (Holds(group, key) || strings.HasPrefix(key, RecordPrefix))
	}, err
}

// ServeOperator serves the copy, with every right, on one stream. It is what the operator runs over SSH,
// so the store can be written while the agent is down.
func (d Disk) ServeOperator(in io.Reader, out io.Writer) error {
	near, far := net.Pipe()
	server := http.Server{ReadHeaderTimeout: time.Hour, Handler: d.handler(func(*http.Request) (rights, error) {
		return func(spec.Right, string) bool { return true }, nil
	})}
	_ = server.Serve(&once{far}) // it returns for want of a second connection, and goes on serving the first
	go func() {
		_, _ = io.Copy(near, in)
		_ = near.Close()
	}()
	if _, err := io.Copy(out, near); !errors.Is(err, io.ErrClosedPipe) {
		return err
	}
	return nil
}

// once is a listener with one connection.
type once struct{ connection net.Conn }

func (o *once) Accept() (net.Conn, error) {
	connection := o.connection
	if o.connection = nil; connection == nil {
		return nil, net.ErrClosed
	}
	return connection, nil
}

func (*once) Close() error { return nil }

func (*once) Addr() net.Addr { return &net.UnixAddr{} }
