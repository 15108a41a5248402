package openshift

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	"sigs.k8s.io/yaml"

	"github.com/slipway/slipway/internal/cloud/aws"
	"github.com/slipway/slipway/internal/spec"
)

// oldestRelease is the first that takes an existing VPC's subnets with their roles.
const oldestRelease = "4.19"

// Generate runs the installer. It does so as the cluster's own user, because it hands its keys to the cluster.
func (s Session) Generate(ctx context.Context, in Install) (set Set, err error) {
	user, err := aws.Bucket{Region: in.Region}.Operator(ctx, encode(in.Keys))
	if err != nil {
		return set, err
	}
	env, err := user.Environment(ctx)
	if err != nil {
		return set, err
	}
	err = s.in(nil, env, func(d directory) error {
		r, err := d.release(ctx, in.Distribution)
		if err != nil {
			return err
		}
		if set.Image, set.ImageRegion, err = d.image(ctx, in); err != nil {
			return err
		}
		if err := s.until(ctx, 3, func() error { return user.Probe(ctx) }); err != nil {
			return fmt.Errorf("the cluster's new IAM user cannot act: %w", err)
		}
		set.Release, set.Generated = r.image, time.Now().UTC().Truncate(time.Second)
		if in.ECR {
			if in.PullSecret, err = addLogin(ctx, user, in.PullSecret, in.Mirrors[0]); err != nil {
				return err
			}
		}
		return d.generate(ctx, in, in.config(r), &set)
	})
	return set, err
}

// release is what an installer installs.
type release struct{ version, image string }

var versionPattern = regexp.MustCompile(`(?s)^[^\n]* v?(\d+\.\d+\.\S+)\n.*release image (\S+)`)

func (d directory) release(ctx context.Context, distribution string) (release, error) {
	printed, err := d.run(ctx, "version")
	found := versionPattern.FindStringSubmatch(printed)
	switch {
	case err != nil:
		return release{}, err
	case found == nil:
		return release{}, fmt.Errorf("openshift-install version names no release: %q", printed)
	case spec.Minor(found[1]) < spec.Minor(oldestRelease):
		return release{}, fmt.Errorf("the openshift-install on PATH is of release %s; use %s or later", found[1], oldestRelease)
	case strings.Contains(found[1], "okd") != (distribution == "okd"):
		return release{}, fmt.Errorf("slipway:distribution is %s: the openshift-install on PATH is of release %s; use that distribution's own", distribution, found[1])
	}
	return release{found[1], found[2]}, nil
}

// image returns the AMI to copy, and its region.
func (d directory) image(ctx context.Context, in Install) (id, region string, err error) {
	if in.OwnImage != "" {
		return in.OwnImage, in.Region, nil
	}
	printed, err := d.run(ctx, "coreos", "print-stream-json")
	if err != nil {
		return "", "", err
	}
	var stream struct {
		Architectures map[string]struct {
			Images struct {
				AWS struct {
					Regions map[string]struct{ Image string }
				}
			}
		}
	}
	if err := json.Unmarshal([]byte(printed), &stream); err != nil {
		return "", "", fmt.Errorf("openshift-install coreos print-stream-json: %w", err)
	}
	architecture := map[string]string{"amd64": "x86_64", "arm64": "aarch64"}[in.Architecture]
	for _, region := range []string{in.Region, in.CopyFrom} {
		if id := stream.Architectures[architecture].Images.AWS.Regions[region].Image; id != "" {
			return id, region, nil
		}
	}
	return "", "", fmt.Errorf("slipway:openshift.image is missing: the release has no %s AMI that %s can copy; import its image there and name the AMI", architecture, in.Region)
}

func (d directory) generate(ctx context.Context, in Install, config installConfig, set *Set) error {
	if err := d.write("install-config.yaml", []byte(encode(config))); err != nil {
		return err
	}
	if _, err := d.run(ctx, "create", "manifests"); err != nil {
		return err
	}
	if err := d.editManifests(in, set.Generated); err != nil {
		return err
	}
	_, err := d.run(ctx, "create", "ignition-configs")
	for name, text := range map[string]*string{
		"metadata.json": &set.Metadata, "bootstrap.ign": &set.Bootstrap, "master.ign": &set.Master, kubeconfigFile: &set.Kubeconfig, passwordFile: &set.Password,
	} {
		if err == nil {
			*text, err = d.read(name)
		}
	}
	if err != nil {
		return err
	}
	var metadata struct{ InfraID string }
	if err := json.Unmarshal([]byte(set.Metadata), &metadata); err != nil || metadata.InfraID == "" {
		return errors.Join(errors.New("the installer's metadata.json has no infraID"), err)
	}
	set.InfraID = metadata.InfraID
	return nil
}

const kubeconfigFile, passwordFile = "auth/kubeconfig", "auth/kubeadmin-password"

func (d directory) editManifests(in Install, generated time.Time) (err error) {
	// The stack makes the masters, and the machine sets once it knows what they refer to.
	for _, pattern := range []string{
		"99_openshift-cluster-api_master-machines-*.yaml", "99_openshift-machine-api_master-control-plane-machine-set.yaml",
		"99_openshift-cluster-api_worker-machineset-*.yaml",
	} {
		names, _ := fs.Glob(os.DirFS(d.path), "openshift/"+pattern) // the pattern is well formed
		if len(names) == 0 && strings.Contains(pattern, "master") {
			return fmt.Errorf("the installer made no %s, so Slipway does not know how to keep this release from making masters of its own", pattern)
		}
		for _, name := range names {
			err = errors.Join(err, os.Remove(filepath.Join(d.path, name)))
		}
	}
	if in.ECR {
		err = errors.Join(err, d.write("openshift/99_slipway-ecr-login.yaml", []byte(loginRenewal(in.Mirrors[0], generated))))
	}
	// The stack makes the records, which a cluster with no way to Route 53 could not.
	return errors.Join(err, d.merge("manifests/cluster-dns-02-config.yml", "", `{"spec": {"privateZone": null, "publicZone": null}}`),
		// From its first moment the routers' balancer is open only to those who may reach it.
		d.merge("manifests/cluster-ingress-default-ingresscontroller.yaml", fmt.Sprintf(ingressController, in.publish()), ingressRanges(in.IngressFrom)))
}

const ingressController = `{"apiVersion": "operator.openshift.io/v1", "kind": "IngressController",
	"metadata": {"namespace": "openshift-ingress-operator", "name": "default"},
	"spec": {"endpointPublishingStrategy": {"type": "LoadBalancerService", "loadBalancer": {"scope": %q, "dnsManagementPolicy": "Managed"}}}}`

// merge patches a manifest. If the installer may have made none, fallback stands for it.
func (d directory) merge(name, fallback, patch string) error {
	text, err := d.read(name)
	if errors.Is(err, fs.ErrNotExist) && fallback != "" {
		text, err = fallback, nil
	}
	data, yamlErr := yaml.YAMLToJSON([]byte(text))
	if err = errors.Join(err, yamlErr); err == nil {
		data, err = jsonpatch.MergePatch(data, []byte(patch))
	}
	if err != nil {
		return fmt.Errorf("the installer's %s: %w", name, err)
	}
	return d.write(name, data)
}

// encode returns plain data as JSON, which is YAML too.
func encode(value any) string {
	data, _ := json.Marshal(value) // plain data always marshals
	return string(data)
}
