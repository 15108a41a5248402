package remote

import (
	"crypto/ed25519"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"crypto/x509"
	"crypto/x509/pkix"
	"errors"
	"math/big"
	"time"

	"github.com/slipway/slipway/internal/cloud/lan"
	"github.com/slipway/slipway/internal/resource"
	"github.com/slipway/slipway/internal/spec"
)

// key derives a key from the secret in the state. So do certificates follow from it, since Ed25519 signs
// with no chance in it: every operator would give a machine the same files.
func (o *Operator) key(use string) ed25519.PrivateKey {
	mac := hmac.New(sha256.New, []byte(o.access.Secret))
	mac.Write([]byte(use))
	return ed25519.NewKeyFromSeed(mac.Sum(nil))
}

func public(key ed25519.PrivateKey) ed25519.PublicKey { return key.Public().(ed25519.PublicKey) }

// These certificates never expire, so no clock can shut a machine out. Its record is what lets it in.
func certificate(name string) *x509.Certificate {
	return &x509.Certificate{
		SerialNumber: big.NewInt(1), Subject: pkix.Name{CommonName: name}, KeyUsage: x509.KeyUsageDigitalSignature,
		NotBefore: time.Unix(0, 0), NotAfter: time.Date(9999, time.December, 31, 23, 59, 59, 0, time.UTC), BasicConstraintsValid: true,
	}
}

// Identity returns what the machine of an id is given.
func (o *Operator) Identity(in resource.LANMachine, id string) (lan.Identity, error) {
	key := o.key("machine " + id)
	i := lan.Identity{Seed: key.Seed(), Core: o.access.Core, Record: lan.Record{
		Machine: spec.Machine{Name: in.Name, ID: id, Principal: in.Name}, Leased: in.Leased, Firewall: in.Firewall, Key: public(key),
	}}
	if !in.Leased.IsValid() {
		i.Address = in.Address
	}
	root, own := certificate("slipway store"), certificate(in.Name)
	root.IsCA, root.KeyUsage, root.SubjectKeyId = true, x509.KeyUsageCertSign, []byte{1}
	if own.ExtKeyUsage = []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth}; spec.GroupOf(in.Name).Core() {
		own.ExtKeyUsage, own.DNSNames, i.Bucket = append(own.ExtKeyUsage, x509.ExtKeyUsageServerAuth), []string{in.Name}, o.access.Bucket
	}
	var rootErr, ownErr error
	i.Authority, rootErr = x509.CreateCertificate(rand.Reader, root, root, public(o.signer), o.signer)
	i.Certificate, ownErr = x509.CreateCertificate(rand.Reader, own, root, public(key), o.signer)
	return i, errors.Join(rootErr, ownErr)
}

// claim lies on every machine of a cluster, and says which.
type claim struct {
	Store string `json:"store"`
	Name  string `json:"name"`
	ID    string `json:"id"`
	// Voucher is the cluster's signature on the machine's name and its pinned host key. Whatever opens the store
	// checks the host key by it, since the store is opened before the machines' resources are reached.
	Voucher []byte `json:"voucher"`
}

func (o *Operator) voucher(name, hostKey string) []byte {
	return ed25519.Sign(o.key("host keys"), []byte(name+" "+hostKey))
}
