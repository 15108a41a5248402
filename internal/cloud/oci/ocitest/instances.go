package ocitest

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/slipway/slipway/internal/cloud/oci/emulator"
)

// Tenancy is that of every instance.
const Tenancy = "ocid1.tenancy.oc1..example"

// credential is a certificate with its key.
type credential struct {
	*x509.Certificate
	key *rsa.PrivateKey
}

// issue signs a certificate, which is an authority's unless it has units. With no issuer it signs itself.
func issue(issuer *credential, name string, units ...string) *credential {
	key, _ := rsa.GenerateKey(rand.Reader, 2048) // it fails only for a size that is too small
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: name, OrganizationalUnit: units}, NotBefore: time.Now().Add(-time.Minute), NotAfter: time.Now().Add(2 * time.Hour),
		IsCA: len(units) == 0, BasicConstraintsValid: true,
	}
	if issuer == nil {
		issuer = &credential{template, key}
	}
	der, _ := x509.CreateCertificate(rand.Reader, template, issuer.Certificate, key.Public(), issuer.key) // the template is well formed
	made, _ := x509.ParseCertificate(der)                                                                 // and so is this
	return &credential{made, key}
}

func encode(kind string, der []byte) string {
	return string(pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}))
}

// Metadata returns the metadata service, version 2, as one instance sees it.
func (f *Front) Metadata(instance emulator.Resource) http.Handler {
	id := instance.Text("id")
	own := issue(f.intermediate, id, "opc-certtype:instance", "opc-compartment:"+instance.Text("compartmentId"), "opc-instance:"+id, "opc-tenant:"+Tenancy)
	documents := map[string]string{
		"instance/id": id, "instance/region": f.region,
		"vnics/":            `[{"privateIp": "` + f.All("vnics", "instanceId", id)[0].Text("privateIp") + `"}]`,
		"identity/cert.pem": encode("CERTIFICATE", own.Raw), "identity/intermediate.pem": encode("CERTIFICATE", f.intermediate.Raw),
		"identity/key.pem": encode("RSA PRIVATE KEY", x509.MarshalPKCS1PrivateKey(own.key)),
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		text, found := documents[strings.TrimPrefix(r.URL.Path, "/opc/v2/")]
		if r.Header.Get("Authorization") != "Bearer Oracle" {
			w.WriteHeader(http.StatusUnauthorized)
		} else if !found {
			w.WriteHeader(http.StatusNotFound)
		} else {
			_, _ = io.WriteString(w, text) // the caller may have gone
		}
	})
}
