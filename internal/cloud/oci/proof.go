package oci

import (
	"context"
	"crypto"
	"crypto/rand"
	"crypto/rsa"
	"crypto/sha256"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/oracle/oci-go-sdk/v65/common"
	"k8s.io/client-go/util/cert"

	"github.com/slipway/slipway/internal/spec"
)

// proof is a signature by the key of the certificate that OCI issues to an instance.
type proof struct {
	// Chain is that certificate and its issuers, in PEM.
	Chain     string `json:"chain"`
	Signature []byte `json:"signature"`
}

// challenge names the cluster, so that no proof serves in another. OCI's own requests are signed with other padding.
func (b Bucket) challenge(digest string) []byte {
	sum := sha256.Sum256([]byte("slipway join\n" + b.String() + "\n" + digest))
	return sum[:]
}

func (m *machine) Prove(ctx context.Context, digest string) (string, error) {
	leaf, leafErr := m.metadata(ctx, "identity/cert.pem")
	keyPEM, keyErr := m.metadata(ctx, "identity/key.pem")
	issuers, err := m.metadata(ctx, "identity/intermediate.pem")
	if err := errors.Join(leafErr, keyErr, err); err != nil {
		return "", err
	}
	key, err := common.PrivateKeyFromBytes(keyPEM, nil)
	if err != nil {
		return "", err
	}
	signature, err := rsa.SignPSS(rand.Reader, key, crypto.SHA256, m.challenge(digest), nil)
	text, _ := json.Marshal(proof{string(leaf) + "\n" + string(issuers), signature}) // plain data always marshals
	return string(text), err
}

func (m *machine) Verify(ctx context.Context, text, digest string) (spec.Machine, error) {
	id, err := m.signerOf(ctx, text, digest)
	if err != nil {
		return spec.Machine{}, err
	}
	var instance item
	if _, err := m.call(ctx, http.MethodGet, m.core("instances/"+url.PathEscape(id)), nil, &instance); err != nil {
		return spec.Machine{}, err
	}
	verified, ours := m.identify(instance)
	if !ours {
		return spec.Machine{}, fmt.Errorf("%w: %s is no machine of this cluster", fs.ErrPermission, id)
	}
	verified.Address, err = m.addressOf(ctx, id)
	return verified, err
}

// signerOf returns the instance of the cluster's compartment that made a proof.
func (m *machine) signerOf(ctx context.Context, text, digest string) (string, error) {
	var p proof
	_ = json.Unmarshal([]byte(text), &p) // then it has no chain
	chain, err := cert.ParseCertsPEM([]byte(p.Chain))
	if err != nil {
		return "", fmt.Errorf("%w: the proof is malformed", fs.ErrPermission)
	}
	leaf := chain[0]
	if key, ok := leaf.PublicKey.(*rsa.PublicKey); !ok || rsa.VerifyPSS(key, crypto.SHA256, m.challenge(digest), p.Signature, nil) != nil {
		return "", fmt.Errorf("%w: the proof is not for this request", fs.ErrPermission)
	}
	options := x509.VerifyOptions{Intermediates: x509.NewCertPool(), KeyUsages: []x509.ExtKeyUsage{x509.ExtKeyUsageAny}}
	for _, issuer := range chain[1:] {
		options.Intermediates.AddCert(issuer)
	}
	if options.Roots, err = m.roots.get(ctx, m.client); err != nil {
		return "", err
	}
	if _, err := leaf.Verify(options); err != nil {
		return "", fmt.Errorf("%w: %w", fs.ErrPermission, err)
	}
	// Every customer's instances have certificates from the same roots.
	units := leaf.Subject.OrganizationalUnit
	if slices.Contains(units, "opc-certtype:instance") && slices.Contains(units, "opc-compartment:"+m.Compartment) {
		for _, unit := range units {
			if id, ok := strings.CutPrefix(unit, "opc-instance:"); ok {
				return id, nil
			}
		}
	}
	return "", fmt.Errorf("%w: %s is no instance of the cluster's compartment", fs.ErrPermission, leaf.Subject.CommonName)
}

// addressOf returns the private address of an instance's primary VNIC.
func (c client) addressOf(ctx context.Context, instance string) (netip.Addr, error) {
	attachments, err := list[struct{ VnicID, LifecycleState string }](ctx, c, c.core("vnicAttachments"), "instanceId", instance)
	if err != nil {
		return netip.Addr{}, err
	}
	for _, attachment := range attachments {
		if attachment.LifecycleState != "ATTACHED" {
			continue
		}
		var vnic struct {
			IsPrimary bool
			PrivateIP netip.Addr
		}
		if _, err := c.call(ctx, http.MethodGet, c.core("vnics/"+attachment.VnicID), nil, &vnic); err != nil || vnic.IsPrimary {
			return vnic.PrivateIP, err
		}
	}
	return netip.Addr{}, fmt.Errorf("%s has no primary VNIC yet", instance)
}

// roots holds the region's authorities for instances, which OCI replaces now and then.
type roots struct {
	mu   sync.Mutex
	pool *x509.CertPool
	at   time.Time
}

func (r *roots) get(ctx context.Context, c client) (*x509.CertPool, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if time.Since(r.at) < 5*time.Minute {
		return r.pool, nil
	}
	var answer struct{ Certificates [][]byte }
	if _, err := c.call(ctx, http.MethodGet, "https://"+c.Host("auth")+"/v1/instancePrincipalRootCACertificates", nil, &answer); err != nil {
		return nil, err
	}
	found, err := x509.ParseCertificates(slices.Concat(answer.Certificates...))
	if err != nil || len(found) == 0 {
		return nil, errors.Join(errors.New("OCI names no usable authority for instances"), err)
	}
	r.pool, r.at = x509.NewCertPool(), time.Now()
	for _, root := range found {
		r.pool.AddCert(root)
	}
	return r.pool, nil
}
