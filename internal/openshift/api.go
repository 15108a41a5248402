package openshift

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"strings"
	"time"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	clientcmd "k8s.io/client-go/tools/clientcmd/api/v1"
	"sigs.k8s.io/yaml"

	"github.com/slipway/slipway/internal/spec"
)

// api is a cluster's API, as its administrator.
type api struct {
	server string
	client *http.Client
	// readOnly makes every write fail with errWrite.
	readOnly bool
}

var errWrite = errors.New("the cluster would be changed")

func connect(kubeconfig string) (api, error) {
	var config clientcmd.Config
	if yaml.Unmarshal([]byte(kubeconfig), &config) != nil || len(config.Clusters) == 0 || len(config.AuthInfos) == 0 {
		return api{}, errors.New("the installer's kubeconfig has no cluster and user")
	}
	cluster, user := config.Clusters[0].Cluster, config.AuthInfos[0].AuthInfo
	login, err := tls.X509KeyPair(user.ClientCertificateData, user.ClientKeyData)
	// An administrator may since have given the API a certificate of another authority.
	roots, rootsErr := x509.SystemCertPool()
	if err := errors.Join(err, rootsErr); err != nil {
		return api{}, err
	}
	roots.AppendCertsFromPEM(cluster.CertificateAuthorityData)
	return api{server: cluster.Server, client: &http.Client{Timeout: 15 * time.Second, Transport: &http.Transport{
		Proxy: http.ProxyFromEnvironment, DisableKeepAlives: true,
		TLSClientConfig: &tls.Config{RootCAs: roots, Certificates: []tls.Certificate{login}},
	}}}, nil
}

// send returns fs.ErrNotExist for what the API does not have. into may be nil.
func (a api) send(ctx context.Context, method, path, body string, into any) error {
	if a.readOnly && method != http.MethodGet {
		return errWrite
	}
	request, err := http.NewRequestWithContext(ctx, method, a.server+path, strings.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", cmp.Or(map[string]string{http.MethodPatch: "application/merge-patch+json"}[method], "application/json"))
	response, err := a.client.Do(request)
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	data, err := io.ReadAll(response.Body)
	switch {
	case err != nil:
		return err
	case response.StatusCode == http.StatusNotFound:
		return fmt.Errorf("%s: %w", path, fs.ErrNotExist)
	case response.StatusCode/100 != 2:
		var status struct{ Message string }
		_ = json.Unmarshal(data, &status) // the status line alone still says something
		return fmt.Errorf("%s %s: %s: %s", method, path, response.Status, status.Message)
	case into == nil:
		return nil
	}
	return json.Unmarshal(data, into)
}

func (a api) get(ctx context.Context, path string, into any) error {
	return a.send(ctx, http.MethodGet, path, "", into)
}

// setting is one thing that the stack file says about an object, as a merge patch.
type setting struct{ path, name, patch string }

// apply sends a setting unless it is the one last sent, which the object remembers in an annotation.
// So an update leaves alone what an administrator has changed since, unless the stack file has changed too.
func (a api) apply(ctx context.Context, s setting) error {
	var object struct {
		Metadata struct{ Annotations map[string]string }
	}
	key, digest := "slipway.io/"+s.name, spec.Digest([]byte(s.patch))[:16]
	if err := a.get(ctx, s.path, &object); err != nil || object.Metadata.Annotations[key] == digest {
		return err
	}
	patch, err := jsonpatch.MergeMergePatches([]byte(s.patch), fmt.Appendf(nil, `{"metadata": {"annotations": {%q: %q}}}`, key, digest))
	if err != nil {
		return err
	}
	return a.send(ctx, http.MethodPatch, s.path, string(patch), nil)
}
