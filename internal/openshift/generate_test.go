package openshift

import (
	"crypto/sha512"
	"encoding/json"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	ignition "github.com/coreos/ignition/v2/config/v3_2"
	"github.com/coreos/ignition/v2/config/v3_2/types"
	"github.com/vincent-petithory/dataurl"
	"sigs.k8s.io/yaml"

	"github.com/slipway/slipway/internal/cloud/aws"
	"github.com/slipway/slipway/internal/openshift/double"
	"github.com/slipway/slipway/test/authority"
)

func TestMain(m *testing.M) {
	if len(os.Args) < 2 || os.Args[1] != "double" {
		os.Exit(m.Run())
	}
	if err := double.Run(os.Args[2:], os.Stdout, os.Stderr); err != nil {
		log.Fatal(err)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// session has the double of a distribution's installer, an operator with temporary keys, and an AWS that knows a new key at the second try.
func session(t *testing.T, distribution string) (Session, *strings.Builder) {
	t.Helper()
	known := false
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !known || !strings.Contains(r.Header.Get("Authorization"), "Credential=cluster/") {
			w.WriteHeader(http.StatusUnauthorized)
		}
		known = true
		_, _ = fmt.Fprint(w, `{"authorizationData": [{"authorizationToken": "QVdTOnRva2Vu"}]}`)
	}))
	t.Cleanup(server.Close)
	for name, value := range map[string]string{
		"AWS_ENDPOINT_URL": server.URL, "AWS_ACCESS_KEY_ID": "operator", "AWS_SECRET_ACCESS_KEY": "operator", "AWS_SESSION_TOKEN": "operator", "AWS_PROFILE": "",
		"AWS_EC2_METADATA_DISABLED": "true", "AWS_CONFIG_FILE": os.DevNull, "AWS_SHARED_CREDENTIALS_FILE": os.DevNull, "TMPDIR": t.TempDir(),
	} {
		t.Setenv(name, value)
	}
	var said strings.Builder
	say := func(message string) { said.WriteString(message + "\n") }
	return Session{Installer: []string{os.Args[0], "double", distribution}, Progress: say, Warn: say, Patience: 20 * time.Millisecond}, &said
}

func install() Install {
	return Install{
		Distribution: "okd", Name: "okd", BaseDomain: "example.com", Public: true, Region: "eu-west-1", CopyFrom: "us-east-1", Architecture: "amd64",
		Zones: []string{"eu-west-1a"}, Masters: aws.Hardware{Type: "m6i.xlarge"}, Workers: 3, Machines: "10.0.0.0/16", Pods: "10.128.0.0/11", Services: "10.96.0.0/16",
		IngressFrom: []string{"203.0.113.0/24"}, PullSecret: `{"auths":{"quay.io":{"auth":"YTpi"}}}`, Keys: Keys{"cluster", "secret"},
	}
}

func parse(t *testing.T, text string) types.Config {
	t.Helper()
	config, report, err := ignition.Parse([]byte(text))
	// It warns of a proxy that is itself reached without TLS, as most are.
	if err != nil || len(report.Entries) > strings.Count(report.String(), "insecure plaintext HTTP proxy") {
		t.Fatalf("Ignition says %v %s of %s", err, report, text)
	}
	return config
}

// manifests returns, as JSON by file name, those that the bootstrap machine gets, and the install config under that name.
func manifests(t *testing.T, set Set) map[string]string {
	t.Helper()
	files := map[string]string{}
	for _, file := range parse(t, set.Bootstrap).Storage.Files {
		content, err := dataurl.DecodeString(*file.Contents.Source)
		must(t, err)
		text, err := yaml.YAMLToJSON(content.Data)
		must(t, err)
		files[filepath.Base(file.Path)] = string(text)
	}
	var config struct{ Data map[string]string }
	must(t, json.Unmarshal([]byte(files["cluster-config.yaml"]), &config))
	files["install-config"] = config.Data["install-config"]
	return files
}

func holds(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if unwanted, ok := strings.CutPrefix(part, "!"); strings.Contains(text, unwanted) == ok {
			t.Errorf("want %s in %s", part, text)
		}
	}
}

func TestPublicCluster(t *testing.T) {
	s, said := session(t, "okd")
	set, err := s.Generate(t.Context(), install())
	must(t, err)
	files := manifests(t, set)
	holds(t, files["install-config"], `"publish":"External"`, `"credentialsMode":"Passthrough"`, `"name":"worker","replicas":3`, "!vpc", "!proxy", "!imageDigestSources")
	holds(t, files["99_cloud-creds-secret.yaml"], `"aws_access_key_id":"Y2x1c3Rlcg=="`)
	holds(t, files["cluster-dns-02-config.yml"], "okd.example.com", "!Zone")
	holds(t, files["cluster-ingress-default-ingresscontroller.yaml"], `"allowedSourceRanges":["203.0.113.0/24"]`, `"scope":"External"`)
	holds(t, fmt.Sprint(files), "worker-user-data", `!"kind":"Machine`, "!ControlPlaneMachineSet")
	holds(t, *parse(t, set.Master).Ignition.Config.Merge[0].Source, "https://api-int.okd.example.com:22623/config/master")
	if !strings.HasPrefix(set.InfraID, "okd-") || set.ImageRegion != "us-east-1" || set.Image == "" {
		t.Errorf("the id is %s, and the image %s of %s", set.InfraID, set.Image, set.ImageRegion)
	}

	kubeconfig, err := s.AwaitInstall(t.Context(), Ready{Kubeconfig: set.Kubeconfig, Password: set.Password})
	must(t, err)
	holds(t, kubeconfig, "https://api.okd.example.com:6443")
	holds(t, said.String(), "Install complete", "!"+set.Password)
	if left, _ := os.ReadDir(os.TempDir()); len(left) > 0 {
		t.Errorf("%v is left on the disk", left)
	}
}

func TestAirgappedCluster(t *testing.T) {
	s, _ := session(t, "openshift")
	const registry = "123456789012.dkr.ecr.eu-west-1.amazonaws.com"
	in := install()
	in.Distribution, in.Public, in.Subnets, in.Mirrors, in.ECR = "openshift", false, []string{"subnet-1"}, []string{registry + "/a/release"}, true
	in.Egress = Egress{"http://proxy:3128", []string{".a", "b"}, authority.New(t, "proxy").Certificate}
	set, err := s.Generate(t.Context(), in)
	must(t, err)
	files := manifests(t, set)
	holds(t, files["install-config"], `"publish":"Internal"`, `"noProxy":".a,b"`, `"additionalTrustBundlePolicy":"Always"`,
		`"roles":[{"type":"ClusterNode"},{"type":"ControlPlaneInternalLB"},{"type":"BootstrapNode"},{"type":"IngressControllerLB"}]`,
		`"source":"quay.io/openshift-release-dev/ocp-release","mirrors":["`+registry, `"source":"quay.io/openshift-release-dev/ocp-v4.0-art-dev"`,
		registry+`\":{\"auth\":\"QVdTOnRva2Vu\"}`, `quay.io\":{\"auth\":\"YTpi\"}`)
	holds(t, files["cluster-ingress-default-ingresscontroller.yaml"], `"allowedSourceRanges":["203.0.113.0/24"]`, `"scope":"Internal"`)
	var renewal struct {
		Spec struct{ Config json.RawMessage }
	}
	must(t, json.Unmarshal([]byte(files["99_slipway-ecr-login.yaml"]), &renewal))
	holds(t, *parse(t, string(renewal.Spec.Config)).Systemd.Units[0].Contents, fmt.Sprint("login.sh ", registry, " ", set.Generated.Unix()))
	if set.ImageRegion != "eu-west-1" {
		t.Errorf("the image is of %s, though the region has one", set.ImageRegion)
	}
}

func TestUnusableInstallers(t *testing.T) {
	prints := func(text string) []string { return []string{"sh", "-c", "printf '" + text + "'"} }
	for want, change := range map[string]func(*Session, *Install){
		"put the openshift-install":          func(s *Session, _ *Install) { s.Installer = []string{"/nowhere/openshift-install"} },
		"use 4.19 or later":                  func(s *Session, _ *Install) { s.Installer = prints(`./x y 4.18.2-okd-scos.1\nrelease image r\n`) },
		"names no release":                   func(s *Session, _ *Install) { s.Installer = prints(`x unreleased-master\n`) },
		"slipway:distribution is openshift":  func(_ *Session, in *Install) { in.Distribution = "openshift" },
		"slipway:openshift.image is missing": func(_ *Session, in *Install) { in.Region, in.CopyFrom = "cn-north-1", "" },
		`invalid "install-config.yaml"`:      func(_ *Session, in *Install) { in.BaseDomain = "" },
		"IAM user cannot act":                func(_ *Session, in *Install) { in.Keys.ID = "unknown" },
	} {
		s, _ := session(t, "okd")
		in := install()
		change(&s, &in)
		_, err := s.Generate(t.Context(), in)
		holds(t, fmt.Sprint(err), want)
	}
}

func TestPointer(t *testing.T) {
	const url = "https://bucket.s3.eu-west-1.amazonaws.com/config?X-Amz-Expires=3600&X-Amz-Signature=0"
	one, two := authority.New(t, "one").Certificate, authority.New(t, "two").Certificate
	for authorities, egress := range map[int]Egress{0: {TrustBundle: one}, 2: {"http://u:p@proxy:3128", []string{".a"}, one + two + one}} {
		got := parse(t, Pointer(url, "config", egress)).Ignition
		if *got.Config.Replace.Source != url || *got.Config.Replace.Verification.Hash != fmt.Sprintf("sha512-%x", sha512.Sum512([]byte("config"))) ||
			len(got.Security.TLS.CertificateAuthorities) != authorities || (got.Proxy.HTTPSProxy != nil) != (egress.Proxy != "") {
			t.Errorf("with %+v the pointer is %s", egress, encode(got))
		}
	}
}

func TestLoginRenewal(t *testing.T) {
	if _, err := exec.LookPath("jq"); err != nil && os.Getenv("CI") == "" {
		t.Skip("the script needs jq")
	}
	dir := t.TempDir()
	for name, text := range map[string]string{
		"oc":                      `case $1 in replace) cat >new && mv new secret ;; *) cat secret ;; esac`,
		"ecr-credential-provider": `grep -q r.example/ && cat answer`,
		"secret":                  `{"metadata": {}, "data": {".dockerconfigjson": ` + encode([]byte(`{"auths":{"quay.io":{"auth":"YTpi"},"r.example":{"auth":"old"}}}`)) + `}}`,
	} {
		if name != "secret" {
			text = "#!/bin/sh\n" + text
		}
		must(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o700))
	}
	for _, step := range []struct {
		age            time.Duration
		password, want string
	}{{5 * time.Hour, "early", "old"}, {7 * time.Hour, "", "old"}, {7 * time.Hour, "token", "QVdTOnRva2Vu"}, {8 * time.Hour, "again", "QVdTOnRva2Vu"}} {
		answer := `{"auth": {"r.example": {"username": "AWS", "password": "` + step.password + `"}}}`
		if step.password == "" {
			answer = ""
		}
		must(t, os.WriteFile(filepath.Join(dir, "answer"), []byte(answer), 0o600))
		cmd := exec.Command("sh", "-c", loginScript, "login.sh", "r.example", fmt.Sprint(time.Now().Add(-step.age).Unix()))
		cmd.Dir, cmd.Env = dir, append(os.Environ(), "PATH="+dir+":"+os.Getenv("PATH"))
		if printed, err := cmd.CombinedOutput(); (err != nil) != (answer == "") {
			t.Errorf("%+v: %v\n%s", step, err, printed)
		}
		var secret struct{ Data map[string][]byte }
		text, _ := os.ReadFile(filepath.Join(dir, "secret"))
		must(t, json.Unmarshal(text, &secret))
		holds(t, string(secret.Data[".dockerconfigjson"]), `"r.example":{"auth":"`+step.want+`"}`, `"quay.io":{"auth":"YTpi"}`)
	}
}
