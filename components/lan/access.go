package lan

import (
	"encoding/json"

	"github.com/pulumi/pulumi-tls/sdk/v5/go/tls"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	"golang.org/x/crypto/ssh"

	"github.com/slipway/slipway/components"
	"github.com/slipway/slipway/internal/resource"
)

// Open implements components.LAN.
func (s *Site) Open(ctx *pulumi.Context, name string, plan *components.Plan, opts ...pulumi.ResourceOption) (*components.Access, error) {
	s.machines = plan.Machines
	newKey := func(use string) (*tls.PrivateKey, error) {
		return tls.NewPrivateKey(ctx, name+"-"+use, &tls.PrivateKeyArgs{Algorithm: pulumi.String("ED25519")}, opts...)
	}
	secret, err := newKey("signer")
	if err != nil {
		return nil, err
	}
	given, access := s.Settings.SSH, &components.Access{}
	login := pulumi.String(given.PrivateKey).ToStringOutput()
	switch {
	case given.PrivateKey != "":
		signer, err := ssh.ParsePrivateKey([]byte(given.PrivateKey))
		if err != nil {
			return nil, err
		}
		access.SSHPublicKey = pulumi.String(ssh.MarshalAuthorizedKey(signer.PublicKey()))
	case len(given.Machines) == 0: // no machine that exists would accept a new key
		key, err := newKey("ssh")
		if err != nil {
			return nil, err
		}
		login = pulumi.ToSecret(key.PrivateKeyOpenssh).(pulumi.StringOutput)
		access.SSHPublicKey, access.SSHPrivateKey = key.PublicKeyOpenssh, login
	}
	access.Credentials = pulumi.StringArray{secret.PrivateKeyPem, login}.ToStringArrayOutput().ApplyT(func(keys []string) (string, error) {
		text, err := json.Marshal(s.credentials(keys[0], keys[1]))
		return string(text), err
	}).(pulumi.StringOutput)
	return access, nil
}

func (s *Site) credentials(secret, privateKey string) resource.LANAccess {
	given := s.Settings.SSH
	access := resource.LANAccess{
		Cluster: s.Settings.Name, Secret: secret, Login: resource.SSHLogin{User: given.User, PrivateKey: privateKey},
		Port: given.Port, From: given.AllowFrom, Core: s.core(), HostKeys: map[string]string{},
		Bucket: (*resource.Bucket)(s.Settings.Etcd.Snapshots.Bucket),
	}
	for name, m := range given.Machines {
		if m.HostKey != "" {
			access.HostKeys[name] = m.HostKey
		}
	}
	if b := given.Bastion; b != nil {
		access.Bastion = &resource.Bastion{SSHLogin: resource.SSHLogin{User: b.User, PrivateKey: b.PrivateKey}, Address: b.Address, HostKey: b.HostKey}
	}
	return access
}
