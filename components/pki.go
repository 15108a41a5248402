package components

import (
	"crypto/sha256"
	"crypto/tls"
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"strings"
	"time"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/slipway/slipway/internal/settings"
	"github.com/slipway/slipway/internal/spec"
)

// PkiSettings configures certificates and their authorities.
type PkiSettings struct {
	CertificateLifetime Duration `json:"certificateLifetime" default:"8760h" doc:"Of machines' certificates, which they renew with a third left. At least 2m."`
	CA                  *OwnCA   `json:"ca" secret:"true" doc:"Your own authority for Kubernetes. Default: a generated one."`
	Generation          int      `json:"generation" default:"1" min:"1" doc:"Raise it by one, with rotation, to replace the authorities."`
	Rotation            string   `json:"rotation" enum:"none,prepare,switch" default:"none" doc:"prepare trusts the new generation, switch signs with it, none drops the old."`
	PreviousCA          *OwnCA   `json:"previousCa" secret:"true" doc:"During a rotation, the old generation's ca, if it was your own."`
}

// OwnCA is a certificate authority that the user brings.
type OwnCA struct {
	Certificate string `json:"certificate" secret:"true" doc:"In PEM."`
	Key         string `json:"key" secret:"true" doc:"In PEM, not encrypted. Set it with pulumi config set --secret --path."`
}

func (s *PkiSettings) check(p *Problems) {
	if time.Duration(s.CertificateLifetime) < 2*time.Minute {
		p.Add("pki.certificateLifetime", s.CertificateLifetime, "use 2m or more")
	}
	if s.Rotation != "none" && s.Generation == 1 && !p.Has("pki") {
		p.Add("pki.rotation", s.Rotation, "raise slipway:pki.generation to 2, the generation to rotate to")
	}
	if s.Rotation == "none" && s.PreviousCA != nil {
		p.Say("pki.previousCa", settings.Set, "it is used only during a rotation; remove it")
	}
	s.CA.check("pki.ca", p)
	s.PreviousCA.check("pki.previousCa", p)
}

func (ca *OwnCA) check(key string, p *Problems) {
	if ca == nil || p.Has(key) {
		return
	}
	pair, err := tls.X509KeyPair([]byte(ca.Certificate), []byte(ca.Key))
	switch {
	case err != nil:
		p.Say(key, "is not a certificate with its key", "%v", err)
	case !pair.Leaf.IsCA:
		p.Add(key+".certificate", pair.Leaf.Subject, "it is not a certificate authority")
	case time.Now().After(pair.Leaf.NotAfter):
		p.Add(key+".certificate", pair.Leaf.Subject, "it expired on %s", pair.Leaf.NotAfter.Format(time.DateOnly))
	default:
		// Only this authority is trusted, not the chain above it, and nothing else in the text is published.
		ca.Certificate = string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: pair.Leaf.Raw}))
		ca.Key = strings.ReplaceAll(ca.Key, "\r", "") + "\n"
	}
}

// generation is one set of the three authorities.
type generation struct {
	number int
	own    *OwnCA
}

func (g generation) String() string {
	if g.own == nil {
		return fmt.Sprint(g.number)
	}
	return fmt.Sprintf("%d (your CA %.8s)", g.number, spec.Digest([]byte(g.own.Certificate)))
}

// trusted lists the older generation first.
func (s *PkiSettings) trusted() []generation {
	if s.Rotation == "none" {
		return []generation{{s.Generation, s.CA}}
	}
	return []generation{{s.Generation - 1, s.PreviousCA}, {s.Generation, s.CA}}
}

func (s *PkiSettings) signer() generation {
	if s.Rotation == "switch" {
		return s.trusted()[1]
	}
	return s.trusted()[0]
}

// PkiArgs are the inputs of a Pki.
type PkiArgs struct {
	Cluster *Cluster
}

// Pki holds the cluster's roots of trust. Machines make their own leaf certificates from them.
type Pki struct {
	pulumi.ResourceState

	Kubernetes, Etcd, FrontProxy Authority
	AdminCertificate, AdminKey   pulumi.StringOutput
	// EtcdClient is nil unless etcd has a balancer. It holds endpoint, caCertificate, certificate and key.
	EtcdClient pulumi.StringMap

	serviceAccount, encryption, joinToken pulumi.StringOutput
}

// Authority is a certificate authority in PEM.
type Authority struct {
	// Trust is the bundle to verify against. It holds two roots during a rotation.
	Trust            pulumi.StringOutput
	Certificate, Key pulumi.StringOutput
}

// public is the authority as those get it who do not sign.
func (a Authority) public() pulumi.Map {
	return pulumi.Map{"trust": a.Trust, "certificate": a.Certificate}
}

func (a Authority) private() pulumi.Map {
	keys := a.public()
	keys["key"] = a.Key
	return keys
}

// NewPki makes the authorities, the keys that are not certificates', and the admin certificate.
func NewPki(ctx *pulumi.Context, name string, args *PkiArgs, opts ...pulumi.ResourceOption) (*Pki, error) {
	p := &Pki{}
	if err := ctx.RegisterComponentResource("slipway:index:Pki", name, p, opts...); err != nil {
		return nil, err
	}
	m := &keyMaker{ctx: ctx, prefix: name, settings: args.Cluster.Settings, opts: args.Cluster.child(p)}
	p.Kubernetes, p.Etcd, p.FrontProxy = m.authority("kubernetes"), m.authority("etcd"), m.authority("front-proxy")
	p.serviceAccount = m.key("service-account")
	// pulumi-tls is the source of randomness too: a hash of a private key is as good as its secret.
	p.encryption = m.key("encryption").ApplyT(func(key string) string {
		sum := sha256.Sum256([]byte(key))
		return base64.StdEncoding.EncodeToString(sum[:])
	}).(pulumi.StringOutput)
	p.joinToken = m.key("join").ApplyT(func(key string) string {
		digest := spec.Digest([]byte(key))
		return digest[:6] + "." + digest[6:22]
	}).(pulumi.StringOutput)
	p.AdminCertificate, p.AdminKey = m.admin(p.Kubernetes)
	p.EtcdClient = m.etcdClient(p.Etcd)
	if m.err != nil {
		return nil, m.err
	}
	return p, ctx.RegisterResourceOutputs(p, pulumi.Map{"caCertificate": p.Kubernetes.Trust})
}
