package openshift

import (
	"context"
	"crypto/sha512"
	"encoding/pem"
	"fmt"
	"time"

	ignition "github.com/coreos/ignition/v2/config/v3_2/types"

	"github.com/slipway/slipway/internal/cloud/aws"
)

// The set's certificates last 24 hours and begin to rotate after 16. Its login to ECR lasts 12, and is renewed an hour after boot.
const maxAge, maxAgeWithECR = 12 * time.Hour, 10 * time.Hour

// CheckAge refuses to bootstrap from a set that is too old.
func (s Session) CheckAge(ctx context.Context, in Bootstrap) error {
	limit := maxAge
	if in.Repository != "" {
		limit = maxAgeWithECR
	}
	// The time is not known in a first preview.
	if age := time.Since(in.Generated); !in.Generated.IsZero() && age > limit && !s.bootstrapped(ctx, in.Kubeconfig) {
		return fmt.Errorf("the installer ran %.0f hours ago and the cluster has not been seen to finish its bootstrap; its files are good for %.0f hours. "+
			"Run pulumi destroy and then pulumi up, which makes new ones. If the cluster does run, make its API reachable from here instead", age.Hours(), limit.Hours())
	}
	return nil
}

// bootstrapped reports whether the cluster says that an earlier update got that far.
func (s Session) bootstrapped(ctx context.Context, kubeconfig string) bool {
	if s.Rehearsal {
		return false
	}
	var marker struct{ Data struct{ Status string } }
	cluster, err := connect(kubeconfig)
	return err == nil && cluster.get(ctx, "/api/v1/namespaces/kube-system/configmaps/bootstrap", &marker) == nil && marker.Data.Status == "complete"
}

func (s Session) bootstrapOperator(ctx context.Context, region, infraID string) (*aws.Operator, error) {
	return aws.Bucket{Name: infraID + "-bootstrap", Region: region}.Operator(ctx, s.Credentials)
}

// Bootstrap starts the bootstrap machine, waits until the masters have taken over, and removes it. If the wait fails
// the machine stays, since it may be a member of etcd: the next update goes on with it, and a destroy removes it.
func (s Session) Bootstrap(ctx context.Context, in Bootstrap) error {
	operator, err := s.bootstrapOperator(ctx, in.Region, in.InfraID)
	if err == nil && in.Repository != "" {
		err = s.findRelease(ctx, operator, in)
	}
	if err == nil && !s.bootstrapped(ctx, in.Kubeconfig) {
		err = launch(ctx, operator, in)
	}
	if err != nil {
		return err
	}
	err = s.in(map[string]string{kubeconfigFile: in.Kubeconfig}, nil, func(d directory) error {
		_, err := d.run(ctx, "wait-for", "bootstrap-complete")
		return err
	})
	if err != nil {
		return fmt.Errorf("%w\nThe bootstrap machine, at %s, is kept. The API must be reachable from here. Run the update again to go on waiting, or pulumi destroy to give up",
			err, in.Machine.Address)
	}
	s.Progress("removing the bootstrap machine")
	return operator.Withdraw(ctx, in.Machine)
}

// The machine needs no right of its own: the address of its config is signed.
func launch(ctx context.Context, operator *aws.Operator, in Bootstrap) error {
	url, err := operator.Offer(ctx, in.Ignition, in.Machine.KMSKey)
	if err == nil {
		_, err = operator.Launch(ctx, in.Machine, Pointer(url, in.Ignition, in.Egress))
	}
	return err
}

// Pointer returns the user data that replaces itself with a config, which is too large to be user data itself.
func Pointer(url, config string, e Egress) string {
	pointer := ignition.Ignition{Version: ignition.MaxVersion.String()}
	pointer.Config.Replace = ignition.Resource{Source: &url, Verification: ignition.Verification{Hash: new(fmt.Sprintf("sha512-%x", sha512.Sum512([]byte(config))))}}
	if e.Proxy == "" {
		return encode(ignition.Config{Ignition: pointer})
	}
	pointer.Proxy = ignition.Proxy{HTTPProxy: &e.Proxy, HTTPSProxy: &e.Proxy}
	for _, item := range e.NoProxy {
		pointer.Proxy.NoProxy = append(pointer.Proxy.NoProxy, ignition.NoProxyItem(item))
	}
	// Only a proxy can make S3 seem to have another authority. Ignition refuses one that is listed twice.
	seen, authorities := map[string]bool{}, &pointer.Security.TLS.CertificateAuthorities
	for block, rest := pem.Decode([]byte(e.TrustBundle)); block != nil; block, rest = pem.Decode(rest) {
		if !seen[string(block.Bytes)] {
			seen[string(block.Bytes)], *authorities = true, append(*authorities, inline(pem.EncodeToMemory(block)))
		}
	}
	return encode(ignition.Config{Ignition: pointer})
}

// AwaitInstall waits until the cluster's operators have settled, and returns the kubeconfig as the installer leaves it.
func (s Session) AwaitInstall(ctx context.Context, in Ready) (kubeconfig string, err error) {
	err = s.in(map[string]string{kubeconfigFile: in.Kubeconfig, passwordFile: in.Password}, nil, func(d directory) error {
		if _, err := d.run(ctx, "wait-for", "install-complete"); err != nil {
			return fmt.Errorf("%w\nRun the update again to go on waiting", err)
		}
		kubeconfig, err = d.read(kubeconfigFile)
		return err
	})
	return kubeconfig, err
}

// Sweep runs once the masters are gone, so nothing makes again what it deletes.
func (s Session) Sweep(ctx context.Context, in Sweep) error {
	bootstrap, err := s.bootstrapOperator(ctx, in.Region, in.InfraID)
	if err == nil {
		err = bootstrap.Withdraw(ctx, aws.Temporary{})
	}
	if err != nil {
		return err
	}
	operator, err := aws.Bucket{Name: in.ID, Region: in.Region}.Operator(ctx, s.Credentials)
	if err != nil {
		return err
	}
	// The installer does not take the rules off the stack's security groups that pin those of the cluster's balancers.
	if _, err := operator.Sweep(ctx, in.InfraID); err != nil {
		return err
	}
	env, err := operator.Environment(ctx)
	if err != nil {
		return err
	}
	// The installer never gives up, not even when temporary keys have expired.
	ctx, cancel := context.WithTimeout(ctx, 30*s.Patience)
	defer cancel()
	return s.in(map[string]string{"metadata.json": in.Metadata}, env, func(d directory) error {
		if _, err := d.run(ctx, "destroy", "cluster"); err != nil {
			return fmt.Errorf("%w\nRun the destroy again to go on", err)
		}
		return nil
	})
}
