package double

import (
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	clientcmd "k8s.io/client-go/tools/clientcmd/api/v1"
	"sigs.k8s.io/yaml"

	"github.com/slipway/slipway/internal/agent/leaf"
	"github.com/slipway/slipway/internal/kubeconfig"
)

// stateFile carries what one command knows to the next.
const stateFile = ".openshift_install_state.json"

// state is what the double reads of install-config.yaml, and the id that it makes up.
type state struct {
	APIVersion, BaseDomain, Publish, PullSecret string

	Metadata   struct{ Name string }
	Networking struct{ NetworkType string }
	Platform   struct {
		AWS struct {
			Region                 string
			DefaultMachinePlatform struct{ Zones []string }
		}
	}
	Compute []struct{ Replicas int }
	InfraID string
}

func (s state) domain() string { return s.Metadata.Name + "." + s.BaseDomain }

func encoded(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }

func (d double) createManifests() error {
	var s state
	config, err := d.read("install-config.yaml")
	if err := errors.Join(err, yaml.Unmarshal(config, &s)); err != nil {
		return err
	}
	if s.APIVersion != "v1" || s.Metadata.Name == "" || s.BaseDomain == "" || s.Platform.AWS.Region == "" || len(s.Compute) != 1 ||
		s.Networking.NetworkType != "OVNKubernetes" || !json.Valid([]byte(s.PullSecret)) {
		return errors.New("level=error msg=failed to create install config: invalid \"install-config.yaml\" file")
	}
	if os.Getenv("AWS_ACCESS_KEY_ID") == "" || os.Getenv("AWS_SESSION_TOKEN") != "" {
		return errors.New("level=fatal msg=the cluster needs AWS credentials that last")
	}
	name := strings.ReplaceAll(s.Metadata.Name, ".", "-")
	s.InfraID = strings.TrimRight(name[:min(len(name), 21)], "-") + "-" + strings.ToLower(rand.Text()[:5])
	kept, _ := json.Marshal(s) // plain data always marshals
	object := func(version, kind, name, rest string) string {
		return fmt.Sprintf("apiVersion: %s\nkind: %s\nmetadata: {name: %s}\n%s\n", version, kind, name, rest)
	}
	zones := fmt.Sprintf("privateZone: {tags: {Name: %s-int, kubernetes.io/cluster/%[1]s: owned}}", s.InfraID)
	files := map[string]string{
		stateFile:                       string(kept),
		"manifests/cluster-config.yaml": object("v1", "ConfigMap", "cluster-config-v1", "data: {install-config: "+fmt.Sprintf("%q", config)+"}"),
		"manifests/cluster-scheduler-02-config.yml": object("config.openshift.io/v1", "Scheduler", "cluster", fmt.Sprintf("spec: {mastersSchedulable: %t}", s.Compute[0].Replicas == 0)),
		"openshift/99_cloud-creds-secret.yaml": object("v1", "Secret", "aws-creds, namespace: kube-system",
			fmt.Sprintf("data: {aws_access_key_id: %s, aws_secret_access_key: %s}", encoded(os.Getenv("AWS_ACCESS_KEY_ID")), encoded(os.Getenv("AWS_SECRET_ACCESS_KEY")))),
		"openshift/99_openshift-cluster-api_worker-user-data-secret.yaml":          object("v1", "Secret", "worker-user-data, namespace: openshift-machine-api", ""),
		"openshift/99_openshift-machine-api_master-control-plane-machine-set.yaml": object("machine.openshift.io/v1", "ControlPlaneMachineSet", "cluster", ""),
	}
	if s.Publish == "Internal" {
		files["manifests/cluster-ingress-default-ingresscontroller.yaml"] = object("operator.openshift.io/v1", "IngressController",
			"default, namespace: openshift-ingress-operator", "spec: {endpointPublishingStrategy: {type: LoadBalancerService, loadBalancer: {scope: Internal}}}")
	} else {
		zones += ", publicZone: {id: Z0}"
	}
	files["manifests/cluster-dns-02-config.yml"] = object("config.openshift.io/v1", "DNS", "cluster", fmt.Sprintf("spec: {baseDomain: %s, %s}", s.domain(), zones))
	for i := range 3 {
		files[fmt.Sprintf("openshift/99_openshift-cluster-api_master-machines-%d.yaml", i)] = object("machine.openshift.io/v1beta1", "Machine", fmt.Sprint(s.InfraID, "-master-", i), "")
	}
	for i, zone := range s.Platform.AWS.DefaultMachinePlatform.Zones {
		files[fmt.Sprintf("openshift/99_openshift-cluster-api_worker-machineset-%d.yaml", i)] = object("machine.openshift.io/v1beta1", "MachineSet", s.InfraID+"-worker-"+zone, "")
	}
	return errors.Join(d.write(files), os.Remove(filepath.Join(d.dir, "install-config.yaml")))
}

// createIgnition consumes the manifests, which the bootstrap machine gets below /opt/openshift.
func (d double) createIgnition() error {
	var s state
	certificate, key, err := selfSigned()
	if err := errors.Join(err, d.decode(stateFile, &s)); err != nil {
		return err
	}
	const data = "data:text/plain;charset=utf-8;base64,"
	var embedded []string
	for _, dir := range []string{"manifests", "openshift"} {
		names, _ := fs.Glob(os.DirFS(d.dir), dir+"/*") // the pattern is well formed
		for _, name := range names {
			text, readErr := d.read(name)
			err = errors.Join(err, readErr)
			embedded = append(embedded, fmt.Sprintf(`{"path":%q,"contents":{"source":%q}}`, path.Join("/opt/openshift", name), data+encoded(string(text))))
		}
		err = errors.Join(err, os.RemoveAll(filepath.Join(d.dir, dir)))
	}
	pointer := func(role string) string {
		return fmt.Sprintf(`{"ignition":{"config":{"merge":[{"source":"https://api-int.%s:22623/config/%s"}]},`+
			`"security":{"tls":{"certificateAuthorities":[{"source":%q}]}},"version":"3.2.0"}}`, s.domain(), role, data+encoded(string(certificate)))
	}
	admin, yamlErr := yaml.Marshal(kubeconfig.New("admin", clientcmd.Cluster{Server: "https://api." + s.domain() + ":6443", CertificateAuthorityData: certificate},
		clientcmd.AuthInfo{ClientCertificateData: certificate, ClientKeyData: key}))
	random := rand.Text()
	return errors.Join(err, yamlErr, d.write(map[string]string{
		"bootstrap.ign": `{"ignition":{"version":"3.2.0"},"storage":{"files":[` + strings.Join(embedded, ",") + `]}}`,
		"master.ign":    pointer("master"), "worker.ign": pointer("worker"),
		"auth/kubeconfig": string(admin), "auth/kubeadmin-password": random[:5] + "-" + random[5:10] + "-" + random[10:15] + "-" + random[15:20],
		"metadata.json": fmt.Sprintf(`{"clusterName":%q,"infraID":%q,"aws":{"region":%q,"identifier":[{"kubernetes.io/cluster/%[2]s":"owned"}],"clusterDomain":%[4]q}}`,
			s.Metadata.Name, s.InfraID, s.Platform.AWS.Region, s.domain()),
	}))
}

func selfSigned() (certificate, key []byte, err error) {
	signer, key, err := leaf.NewKey()
	if err != nil {
		return nil, nil, err
	}
	template := &x509.Certificate{Subject: pkix.Name{CommonName: "double"}, NotBefore: time.Now(), NotAfter: time.Now().Add(24 * time.Hour), IsCA: true, BasicConstraintsValid: true}
	der, err := x509.CreateCertificate(rand.Reader, template, template, signer.Public(), signer)
	return pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der}), key, err
}
