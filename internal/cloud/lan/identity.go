package lan

import (
	"crypto/ed25519"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"net/netip"

	"github.com/slipway/slipway/internal/firewall"
	"github.com/slipway/slipway/internal/resource"
	"github.com/slipway/slipway/internal/spec"
)

// Scheme starts the URL of a store on a LAN. The rest is the cluster's name and id.
const Scheme = "lan"

// IdentityPath holds a machine's Identity, for root alone.
const IdentityPath = "/etc/slipway/lan.json"

// RecordPrefix holds a Record of every machine, from before its agent starts until it has been drained.
const RecordPrefix = "machines/"

const recordObject = "machine.json"

// RecordKey is where a machine's Record lies.
func RecordKey(name string) string { return RecordPrefix + name + "/" + recordObject }

// Record is what a cloud would say of a machine.
type Record struct {
	// Machine has no address if it is Leased.
	spec.Machine
	Leased   netip.Prefix     `json:"leased,omitzero"`
	Firewall []firewall.Group `json:"firewall"`
	// Key is the public half of the machine's own.
	Key []byte `json:"key"`
}

func parseRecord(data []byte) (*Record, error) {
	var r Record
	return &r, json.Unmarshal(data, &r)
}

// Range returns the addresses that the machine may have.
func (r Record) Range() netip.Prefix {
	if r.Leased.IsValid() {
		return r.Leased
	}
	return netip.PrefixFrom(r.Address, 32)
}

// Identity is what the operator gives a machine over SSH.
type Identity struct {
	Record
	// Seed is that of the machine's key. Certificate and Authority are in DER.
	Seed        []byte `json:"seed"`
	Certificate []byte `json:"certificate"`
	Authority   []byte `json:"authority"`
	// Core lists the machines that hold the store.
	Core []spec.Member `json:"core"`
	// Bucket is given to core machines only.
	Bucket *resource.Bucket `json:"bucket,omitempty"`
}

// credentials returns what the machine shows to others and checks them with, as a client and as a server.
func (i Identity) credentials() (*tls.Config, ed25519.PublicKey, error) {
	authority, err := x509.ParseCertificate(i.Authority)
	if err != nil {
		return nil, nil, err
	}
	trust, ok := authority.PublicKey.(ed25519.PublicKey)
	if !ok || len(i.Seed) != ed25519.SeedSize {
		return nil, nil, errors.New(IdentityPath + " is damaged")
	}
	roots := x509.NewCertPool()
	roots.AddCert(authority)
	return &tls.Config{
		MinVersion: tls.VersionTLS13, RootCAs: roots, ClientCAs: roots, ClientAuth: tls.RequireAndVerifyClientCert,
		Certificates: []tls.Certificate{{Certificate: [][]byte{i.Certificate}, PrivateKey: ed25519.NewKeyFromSeed(i.Seed)}},
	}, trust, nil
}
