package openshift

import (
	"crypto/tls"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"path"
	"slices"
	"strings"
	"testing"
	"time"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	core "k8s.io/api/core/v1"
	clientcmd "k8s.io/client-go/tools/clientcmd/api/v1"

	"github.com/slipway/slipway/internal/cloud/aws"
	"github.com/slipway/slipway/internal/kubeconfig"
	"github.com/slipway/slipway/test/authority"
)

const (
	routerPath   = "/api/v1/namespaces/openshift-ingress/services/router-default"
	registryPath = "/apis/imageregistry.operator.openshift.io/v1/configs/cluster"
	configPath   = monitoring + "/cluster-monitoring-config"
)

// cluster is an API that keeps objects by their paths. A machine set is ready by the time that it is listed, unless it is stuck.
type cluster struct {
	objects map[string]string
	writes  []string
	stuck   bool
	*httptest.Server
}

func (c *cluster) patch(at, patch string) {
	merged, _ := jsonpatch.MergePatch([]byte(c.objects[at]), []byte(patch))
	c.objects[at] = string(merged)
}

func (c *cluster) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	at := r.URL.Path
	var set machineSet
	switch _, exists := c.objects[at]; {
	case r.Method == http.MethodPost:
		_ = json.Unmarshal(body, &set)
		at += "/" + set.Metadata.Name
		c.objects[at] = string(body)
	case at == machineSets:
		var items []string
		for at, text := range c.objects {
			if path.Dir(at) == machineSets && strings.Contains(text, r.URL.Query().Get("labelSelector")) {
				if _ = json.Unmarshal([]byte(text), &set); !c.stuck {
					c.patch(at, fmt.Sprintf(`{"status": {"readyReplicas": %d}}`, set.Spec.Replicas))
				}
				items = append(items, c.objects[at])
			}
		}
		_, _ = fmt.Fprintf(w, `{"items": [%s]}`, strings.Join(items, ","))
	case !exists:
		w.WriteHeader(http.StatusNotFound)
	case r.Method == http.MethodPatch:
		c.patch(at, string(body))
	case r.Method == http.MethodDelete:
		delete(c.objects, at)
	default:
		_, _ = fmt.Fprint(w, c.objects[at])
	}
	if r.Method != http.MethodGet {
		c.writes = append(c.writes, r.Method+" "+path.Base(path.Dir(at))+"/"+path.Base(at))
	}
}

func installed(t *testing.T) (*cluster, Configuration) {
	t.Helper()
	c := &cluster{objects: map[string]string{
		"/version": "{}", ingressPath: "{}", registryPath: "{}", "/api/v1/namespaces/kube-system/secrets/aws-creds": "{}", machineAPI + "machines": "{}",
		"/apis/config.openshift.io/v1/schedulers/cluster": "{}", "/apis/config.openshift.io/v1/operatorhubs/cluster": "{}", machineSets + "/mine": `{"metadata": {"name": "mine"}}`,
		routerPath: `{"status": {"loadBalancer": {"ingress": [{"hostname": "router.example"}]}}}`,
	}}
	c.Server = httptest.NewUnstartedServer(c)
	c.TLS = &tls.Config{ClientAuth: tls.RequireAnyClientCert}
	c.StartTLS()
	t.Cleanup(c.Close)
	admin := authority.New(t, "admin")
	return c, Configuration{
		Kubeconfig: encode(kubeconfig.New("admin",
			clientcmd.Cluster{Server: c.URL, CertificateAuthorityData: pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: c.Certificate().Raw})},
			clientcmd.AuthInfo{ClientCertificateData: []byte(admin.Certificate), ClientKeyData: []byte(admin.Key)})),
		Keys: Keys{"id", "secret"}, IngressFrom: []string{"203.0.113.0/24"}, Airgapped: true, InfraID: "okd-abcde", Region: "eu-west-1", Image: "ami-1", Profile: "worker",
		Groups: []string{"sg-1"}, Zones: []string{"eu-west-1a", "eu-west-1b"}, Subnets: []string{"subnet-a", "subnet-b"},
		Pools: map[string]Pool{
			"workers": {Hardware: aws.Hardware{Type: "m6i.large", DiskType: "gp3", DiskGiB: 120}, Count: 3, Spot: true},
			"infra":   {Count: 2, Labels: map[string]string{InfraRole: ""}, Taints: []core.Taint{{Key: "infra", Effect: core.TaintEffectNoSchedule}}},
		},
	}
}

func TestConfigure(t *testing.T) {
	s, said := session(t, "okd")
	c, in := installed(t)
	configure := func() string {
		t.Helper()
		if c.writes = nil; s.Configured(t.Context(), in, "router.example") || len(c.writes) > 0 {
			t.Fatal("a change was not foreseen, or was made by the look", c.writes)
		}
		if router, err := s.Configure(t.Context(), in); err != nil || router != "router.example" {
			t.Fatal(router, err)
		}
		if !s.Configured(t.Context(), in, "router.example") || s.Configured(t.Context(), in, "old.example") {
			t.Fatal("after an update only another router is a change")
		}
		return strings.Join(c.writes, ", ")
	}
	configure()
	holds(t, c.objects[machineSets+"/okd-abcde-workers-a"], `"replicas":2`, `"subnet":{"id":"subnet-a"}`, `"encrypted":true`, `"spotMarketOptions":{}`,
		`{"name":"kubernetes.io/cluster/okd-abcde","value":"owned"}`, `"authentication":"Required"`, `"publicIp":false`)
	holds(t, c.objects[machineSets+"/okd-abcde-workers-b"], `"replicas":1`, `"availabilityZone":"eu-west-1b"`)
	holds(t, c.objects[machineSets+"/okd-abcde-infra-b"], `machine-role":"infra"`, `"taints":[{`, "!spot")
	holds(t, c.objects[ingressPath], `"allowedSourceRanges":["203.0.113.0/24"]`, `"matchLabels":{"`+InfraRole, `"operator":"Exists"`)
	holds(t, c.objects[registryPath], InfraRole)
	holds(t, c.objects[configPath], "prometheusK8s", InfraRole)
	holds(t, fmt.Sprint(c.objects), `"disableAllDefaultSources":true`, `"mastersSchedulable":false`)

	c.patch(registryPath, `{"spec": {"nodeSelector": {"mine": "yes"}}}`)
	in.Pools["workers"] = Pool{Count: 4}
	if writes := configure(); writes != "PATCH machinesets/okd-abcde-workers-b" {
		t.Errorf("to add a worker: %s", writes)
	}

	delete(in.Pools, "infra")
	in.Pools["new"] = Pool{Count: 1}
	if writes := configure(); strings.Index(writes, "DELETE") < max(strings.LastIndex(writes, "POST"), strings.LastIndex(writes, "PATCH")) {
		t.Errorf("a pool must go only when all has moved off it: %s", writes)
	}
	holds(t, fmt.Sprint(slices.Collect(maps.Keys(c.objects))), "machinesets/mine", "okd-abcde-new-a", "!okd-abcde-infra")
	holds(t, c.objects[ingressPath]+c.objects[registryPath]+c.objects[configPath], "!"+InfraRole)

	c.patch(configPath, `{"data": {"config.yaml": "mine"}}`)
	in.Pools["new"] = Pool{Count: 2, Labels: map[string]string{InfraRole: ""}}
	configure()
	holds(t, c.objects[configPath], `"config.yaml":"mine"`)
	holds(t, said.String(), "has been edited")
}

func TestConfigureSaysWhatIsWrong(t *testing.T) {
	s, _ := session(t, "okd")
	s.Patience = time.Millisecond
	c, in := installed(t)
	fails := func(want string) {
		t.Helper()
		_, err := s.Configure(t.Context(), in)
		holds(t, fmt.Sprint(err), want)
	}
	c.stuck = true
	fails("machine set okd-abcde-workers-a has 0 of 2 nodes ready")
	c.objects[machineAPI+"machines"] = `{"items": [{"metadata": {"name": "m"}, "status": {"phase": "Failed", "errorMessage": "no capacity"}}]}`
	fails("machine m has failed: no capacity")
	c.Close()
	fails("this change needs the cluster's API")
	if !s.Configured(t.Context(), in, "old.example") {
		t.Error("a cluster that is down must preview with no change")
	}
}

func TestOldSets(t *testing.T) {
	s, _ := session(t, "okd")
	c, in := installed(t)
	check := func(hours int, repository string) string {
		return fmt.Sprint(s.CheckAge(t.Context(), Bootstrap{Generated: time.Now().Add(-time.Duration(hours) * time.Hour), Kubeconfig: in.Kubeconfig, Repository: repository}))
	}
	holds(t, check(11, ""), "<nil>")
	holds(t, check(13, ""), "13 hours ago", "pulumi destroy")
	holds(t, check(11, "ecr"), "good for 10 hours")
	c.objects["/api/v1/namespaces/kube-system/configmaps/bootstrap"] = `{"data": {"status": "complete"}}`
	holds(t, check(100, ""), "<nil>")
}
