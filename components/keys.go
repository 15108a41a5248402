package components

import (
	"errors"
	"fmt"

	"github.com/pulumi/pulumi-tls/sdk/v5/go/tls"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/slipway/slipway/internal/spec"
)

const hoursPerYear = 365 * 24

// keyMaker makes the pulumi-tls resources of a Pki, and keeps their errors for the end.
type keyMaker struct {
	ctx      *pulumi.Context
	prefix   string
	settings *Settings
	opts     []pulumi.ResourceOption
	err      error
}

// failed records err, and returns a stand-in for the output that could not be made.
func (m *keyMaker) failed(err error) pulumi.StringOutput {
	m.err = errors.Join(m.err, err)
	return pulumi.String("").ToStringOutput()
}

func (m *keyMaker) key(name string) pulumi.StringOutput {
	key, err := tls.NewPrivateKey(m.ctx, m.prefix+"-"+name, &tls.PrivateKeyArgs{
		Algorithm: pulumi.String("ECDSA"), EcdsaCurve: pulumi.String("P256"),
	}, m.opts...)
	if err != nil {
		return m.failed(err)
	}
	return pulumi.ToSecret(key.PrivateKeyPem).(pulumi.StringOutput)
}

func (m *keyMaker) authority(kind string) Authority {
	a := Authority{Trust: pulumi.String("").ToStringOutput()}
	for _, g := range m.settings.Pki.trusted() {
		certificate, key := m.root(kind, g)
		a.Trust = pulumi.Sprintf("%s%s", a.Trust, certificate)
		if g == m.settings.Pki.signer() {
			a.Certificate, a.Key = certificate, key
		}
	}
	return a
}

func (m *keyMaker) root(kind string, g generation) (certificate, key pulumi.StringOutput) {
	if kind == "kubernetes" && g.own != nil {
		return pulumi.String(g.own.Certificate).ToStringOutput(), pulumi.ToSecret(g.own.Key).(pulumi.StringOutput)
	}
	name := fmt.Sprintf("%s-ca-%d", kind, g.number)
	key = m.key(name)
	root, err := tls.NewSelfSignedCert(m.ctx, m.prefix+"-"+name, &tls.SelfSignedCertArgs{
		PrivateKeyPem:   key,
		Subject:         &tls.SelfSignedCertSubjectArgs{CommonName: pulumi.String(m.settings.Name + "-" + name)},
		IsCaCertificate: pulumi.Bool(true),
		AllowedUses:     pulumi.ToStringArray([]string{"cert_signing", "crl_signing", "digital_signature"}),
		// pulumi-tls would replace an expired root under the running cluster, so it is never due.
		ValidityPeriodHours: pulumi.Int(100 * hoursPerYear),
	}, m.opts...)
	if err != nil {
		return m.failed(err), key
	}
	return root.CertPem, key
}

func (m *keyMaker) admin(ca Authority) (certificate, key pulumi.StringOutput) {
	return m.client("admin", &tls.CertRequestSubjectArgs{CommonName: pulumi.String("admin"), Organization: pulumi.String(spec.AdminGroup)}, ca)
}

// etcdClient returns what a client from outside the cluster needs, or nil if etcd has no name for such.
func (m *keyMaker) etcdClient(ca Authority) pulumi.StringMap {
	names := m.settings.Etcd.Names
	if len(names) == 0 {
		return nil
	}
	certificate, key := m.client("etcd-client", &tls.CertRequestSubjectArgs{CommonName: pulumi.String("etcd-client")}, ca)
	return pulumi.StringMap{
		"endpoint": pulumi.Sprintf("https://%s:%d", names[0], spec.EtcdClientPort), "caCertificate": ca.Trust, "certificate": certificate, "key": key,
	}
}

func (m *keyMaker) client(kind string, subject *tls.CertRequestSubjectArgs, ca Authority) (certificate, key pulumi.StringOutput) {
	name := fmt.Sprint(kind, "-", m.settings.Pki.signer().number)
	key = m.key(name)
	request, err := tls.NewCertRequest(m.ctx, m.prefix+"-"+name, &tls.CertRequestArgs{PrivateKeyPem: key, Subject: subject}, m.opts...)
	if err != nil {
		return m.failed(err), key
	}
	signed, err := tls.NewLocallySignedCert(m.ctx, m.prefix+"-"+name, &tls.LocallySignedCertArgs{
		CertRequestPem: request.CertRequestPem, CaCertPem: ca.Certificate, CaPrivateKeyPem: ca.Key,
		AllowedUses:         pulumi.ToStringArray([]string{"digital_signature", "client_auth"}),
		ValidityPeriodHours: pulumi.Int(hoursPerYear), EarlyRenewalHours: pulumi.Int(hoursPerYear / 2),
	}, m.opts...)
	if err != nil {
		return m.failed(err), key
	}
	return signed.CertPem, key
}
