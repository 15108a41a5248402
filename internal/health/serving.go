package health

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"time"

	"github.com/slipway/slipway/internal/resource"
	"github.com/slipway/slipway/internal/spec"
)

// Serving waits until add-ons can be installed.
func (w Waiter) Serving(ctx context.Context, want resource.Serving) error {
	err := w.Wait(ctx, func(reports Reports) []Finding {
		if want.APIOnly {
			return reports.judgeCore(want.Ready)
		}
		return reports.Judge(want.Ready)
	})
	if err != nil {
		return err
	}
	// A cloud's balancer and its name may take minutes longer than the servers.
	ctx, cancel := context.WithTimeout(ctx, cmp.Or(w.Patience, 5*time.Minute))
	defer cancel()
	for cause := Answers(ctx, want); cause != nil; {
		w.Progress("waiting for " + want.URL + " to answer")
		select {
		case <-ctx.Done():
			return fmt.Errorf("the API runs, but add-ons are installed from here and it does not answer: %w; "+
				"run the update from an address in slipway:api.allowFrom, or with a route or HTTPS_PROXY to a private API", cause)
		case <-time.After(time.Second):
		}
		if next := Answers(ctx, want); next == nil || ctx.Err() == nil {
			cause = next
		}
	}
	return nil
}

// judgeCore is Judge for etcd and the API servers alone.
func (r Reports) judgeCore(want resource.Ready) (findings []Finding) {
	for _, name := range slices.Sorted(maps.Keys(want.Machines)) {
		if group := spec.GroupOf(name); group.Core() {
			findings = append(findings, r.check(name, want.Specs[group], spec.AgentPart, spec.EtcdPart, spec.ControlPlanePart)...)
		}
	}
	slices.SortStableFunc(findings, func(a, b Finding) int { return cmp.Compare(b.weight(), a.weight()) })
	return findings
}

// Answers returns nil if the admin can read from the API, which takes a route, the balancer and the admins' role binding.
func Answers(ctx context.Context, api resource.Serving) error {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	admin, err := tls.X509KeyPair([]byte(api.Admin.Certificate), []byte(api.Admin.Key))
	request, requestErr := http.NewRequestWithContext(ctx, http.MethodGet, api.URL+"/api/v1/namespaces/kube-system", nil)
	if err := errors.Join(err, requestErr); err != nil {
		return err
	}
	config := &tls.Config{RootCAs: x509.NewCertPool(), Certificates: []tls.Certificate{admin}}
	config.RootCAs.AppendCertsFromPEM([]byte(api.Admin.Trust))
	client := http.Client{Transport: &http.Transport{Proxy: http.ProxyFromEnvironment, TLSClientConfig: config, DisableKeepAlives: true}}
	response, err := client.Do(request)
	if err != nil {
		return err
	}
	if response.StatusCode != http.StatusOK {
		err = errors.New(response.Status)
	}
	return errors.Join(err, response.Body.Close())
}
