package provider

import (
	"crypto/tls"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/slipway/slipway/internal/agent/leaf"
	"github.com/slipway/slipway/internal/health"
	"github.com/slipway/slipway/internal/resource"
	"github.com/slipway/slipway/internal/store"
	"github.com/slipway/slipway/test/authority"
)

func TestAClusterWithAddonsLosesItsProtectionWhileDown(t *testing.T) {
	open := resource.Serving{Ready: resource.Ready{Stored: resource.Stored{Store: "nowhere://"}}}
	protected := open
	protected.Protect = true
	if _, err := serving.apply(t.Context(), call{Server: &Server{}}, &protected, open); err != nil {
		t.Error(err)
	}
	if _, err := serving.apply(t.Context(), call{Server: &Server{}}, &open, protected); err == nil {
		t.Error("any other change must wait for the cluster")
	}
}

func TestAddonsWaitUntilTheAdminIsLetIn(t *testing.T) {
	ca := authority.New(t, "cluster")
	pem, err := leaf.Request{Name: "api", Hosts: []string{"127.0.0.1"}, Lifetime: time.Hour}.Issue(ca, time.Now())
	if err != nil {
		t.Fatal(err)
	}
	pair, err := tls.X509KeyPair(pem, pem)
	if err != nil {
		t.Fatal(err)
	}
	for status, want := range map[int]string{http.StatusOK: "<nil>", http.StatusForbidden: "403 Forbidden; run the update from an address in slipway:api.allowFrom"} {
		api := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(status) }))
		api.TLS = &tls.Config{Certificates: []tls.Certificate{pair}, ClientAuth: tls.RequireAnyClientCert}
		api.StartTLS()
		waiter := health.Waiter{Store: store.Dir(t.TempDir()), Progress: func(string) {}, Patience: 2 * time.Second}
		err := waiter.Serving(t.Context(), resource.Serving{APIOnly: true, URL: api.URL, Admin: ca})
		if api.Close(); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
