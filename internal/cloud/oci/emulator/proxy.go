package emulator

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"io"
	"log"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"k8s.io/client-go/util/cert"
	"k8s.io/client-go/util/keyutil"
)

// Proxy is how programs reach a handler under OCI's own host names, with no setting but the environment.
// It answers for every host itself and passes nothing on.
type Proxy struct {
	Handler http.Handler
	// Trust is the authority of the certificates that TLS serves, in PEM.
	Trust []byte
	TLS   *tls.Config

	dir     string
	address net.Addr
	servers []*http.Server
}

// tunnels is a listener whose connections come from CONNECT requests.
type tunnels struct {
	net.Listener
	opened chan net.Conn
	closed chan struct{}
}

func (t tunnels) Accept() (net.Conn, error) {
	select {
	case connection := <-t.opened:
		return connection, nil
	case <-t.closed:
		return nil, net.ErrClosed
	}
}

func (t tunnels) Close() error {
	close(t.closed)
	return nil
}

func (t tunnels) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.Method != http.MethodConnect {
		http.Error(w, "OCI is served over TLS only", http.StatusMethodNotAllowed)
		return
	}
	if connection, _, err := http.NewResponseController(w).Hijack(); err == nil {
		_, _ = io.WriteString(connection, "HTTP/1.1 200 OK\r\n\r\n") // if that fails, so does the handshake
		select {
		case t.opened <- connection:
		case <-t.closed:
		}
	}
}

// Serve starts a proxy on loopback. Stop ends it.
func Serve(handler http.Handler) (*Proxy, error) {
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	if err != nil {
		return nil, err
	}
	root, err := cert.NewSelfSignedCACert(cert.Config{CommonName: "OCI emulator", NotBefore: time.Now().Add(-time.Hour)}, key)
	if err != nil {
		return nil, err
	}
	p := &Proxy{Handler: handler, Trust: pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: root.Raw})}
	p.TLS = &tls.Config{GetCertificate: func(hello *tls.ClientHelloInfo) (*tls.Certificate, error) {
		leaf := &x509.Certificate{DNSNames: []string{hello.ServerName}, NotBefore: root.NotBefore, NotAfter: root.NotAfter}
		der, err := x509.CreateCertificate(rand.Reader, leaf, root, key.Public(), key)
		return &tls.Certificate{Certificate: [][]byte{der}, PrivateKey: key}, err
	}}
	if p.dir, err = os.MkdirTemp("", "slipway-oci-"); err != nil {
		return nil, err
	}
	keyPEM, keyErr := keyutil.MarshalPrivateKeyToPEM(key)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err := errors.Join(err, keyErr, os.WriteFile(filepath.Join(p.dir, "trust"), p.Trust, 0o600), os.WriteFile(filepath.Join(p.dir, "key"), keyPEM, 0o600)); err != nil {
		return nil, errors.Join(err, os.RemoveAll(p.dir))
	}
	p.address = listener.Addr()
	t := tunnels{listener, make(chan net.Conn), make(chan struct{})}
	p.Also(listener, t)
	p.Also(tls.NewListener(t, p.TLS), handler)
	return p, nil
}

// Also serves a handler on a listener until Stop.
func (p *Proxy) Also(listener net.Listener, handler http.Handler) {
	server := &http.Server{Handler: handler, ReadHeaderTimeout: time.Minute, ErrorLog: log.New(io.Discard, "", 0)}
	p.servers = append(p.servers, server)
	go func() { _ = server.Serve(listener) }() // it ends with Stop
}

// Environment leads the OCI provider and Slipway's own to the proxy, as a user who has a made-up API key.
func (p *Proxy) Environment() []string {
	return []string{
		"HTTPS_PROXY=http://" + p.address.String(), "SSL_CERT_FILE=" + filepath.Join(p.dir, "trust"),
		"OCI_TENANCY_OCID=ocid1.tenancy.oc1..rehearsal", "OCI_USER_OCID=ocid1.user.oc1..rehearsal", "OCI_FINGERPRINT=00:00",
		"OCI_PRIVATE_KEY_PATH=" + filepath.Join(p.dir, "key"),
	}
}

// Stop ends the proxy.
func (p *Proxy) Stop() {
	for _, server := range p.servers {
		_ = server.Close() // nothing is left to do about it
	}
	_ = os.RemoveAll(p.dir) // likewise
}
