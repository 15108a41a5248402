package openshift

import (
	"context"
	_ "embed" // for login.sh
	"encoding/base64"
	"errors"
	"fmt"
	"strings"
	"time"

	ignition "github.com/coreos/ignition/v2/config/v3_2/types"
	jsonpatch "gopkg.in/evanphx/json-patch.v4"

	"github.com/slipway/slipway/internal/cloud/aws"
)

// addLogin returns the pull secret with a login to a repository's registry.
func addLogin(ctx context.Context, user *aws.Operator, pullSecret, repository string) (string, error) {
	login, err := user.Login(ctx, repository)
	if err != nil {
		return "", err
	}
	registry, _, _ := strings.Cut(repository, "/")
	merged, err := jsonpatch.MergePatch([]byte(pullSecret),
		fmt.Appendf(nil, `{"auths": {%q: {"auth": %s}}}`, registry, encode([]byte(login.Username+":"+login.Password))))
	return string(merged), err
}

//go:embed login.sh
var loginScript string

const (
	loginService = `[Service]
Type=oneshot
Environment=PATH=/usr/bin:/usr/libexec/kubelet-image-credential-provider-plugins
Environment=KUBECONFIG=/etc/kubernetes/static-pod-resources/kube-apiserver-certs/secrets/node-kubeconfigs/localhost.kubeconfig
ExecStart=/bin/sh /etc/slipway/login.sh %s %d
`
	// The first run is late so that no machine config changes while the cluster bootstraps.
	loginTimer = `[Timer]
OnBootSec=1h
OnUnitActiveSec=30min

[Install]
WantedBy=timers.target
`
)

// loginRenewal returns the MachineConfig that has the masters keep the login alive. Machines pull the release with
// the pull secret alone, so without it none could be added after twelve hours.
func loginRenewal(repository string, first time.Time) string {
	registry, _, _ := strings.Cut(repository, "/")
	config := ignition.Config{Ignition: ignition.Ignition{Version: ignition.MaxVersion.String()}}
	config.Storage.Files = []ignition.File{{
		Node:          ignition.Node{Path: "/etc/slipway/login.sh", Overwrite: new(true)},
		FileEmbedded1: ignition.FileEmbedded1{Mode: new(0o644), Contents: inline([]byte(loginScript))},
	}}
	config.Systemd.Units = []ignition.Unit{
		{Name: "slipway-ecr-login.service", Contents: new(fmt.Sprintf(loginService, registry, first.Unix()))},
		{Name: "slipway-ecr-login.timer", Contents: new(loginTimer), Enabled: new(true)},
	}
	return `{"apiVersion": "machineconfiguration.openshift.io/v1", "kind": "MachineConfig", "metadata": {"name": "99-master-slipway-ecr-login", ` +
		`"labels": {"machineconfiguration.openshift.io/role": "master"}}, "spec": {"config": ` + encode(config) + `}}`
}

func inline(data []byte) ignition.Resource {
	return ignition.Resource{Source: new("data:text/plain;base64," + base64.StdEncoding.EncodeToString(data))}
}

// findRelease fails until the user has mirrored the release.
func (s Session) findRelease(ctx context.Context, operator *aws.Operator, in Bootstrap) error {
	registry, name, _ := strings.Cut(in.Repository, "/")
	_, digest, _ := strings.Cut(in.Release, "@")
	if found, err := operator.HasImage(ctx, name, digest); found || err != nil {
		return err
	}
	missing := fmt.Sprintf("the mirror does not hold the release yet. Where both it and the internet can be reached, log in to %s, run\n\n"+
		"  oc adm release mirror --from=%s --to=%s\n\nand run the update again", registry, in.Release, in.Repository)
	if s.Rehearsal {
		s.Warn("a real update would stop here: " + missing)
		return nil
	}
	return errors.New(missing)
}
