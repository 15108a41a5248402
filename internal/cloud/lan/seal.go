package lan

import (
	"crypto/ed25519"
	"encoding/binary"
	"errors"
	"slices"
	"strings"

	"github.com/slipway/slipway/internal/spec"
)

// What says which machines there are and what they run is signed with a key that no machine has,
// so the machines that hold the store cannot change it. The signature and the stamp come before the content.
const sealSize = ed25519.SignatureSize + 8

var errForged = errors.New("it does not carry the cluster's signature")

func needsSeal(key string) bool {
	return strings.HasPrefix(key, spec.SpecPrefix) || strings.HasPrefix(key, RecordPrefix)
}

// Seal returns content as it is stored under a key.
func Seal(signer ed25519.PrivateKey, key string, stamp int64, content []byte) []byte {
	if !needsSeal(key) || len(content) == 0 {
		return content
	}
	stamped := append(binary.BigEndian.AppendUint64(nil, uint64(stamp)), content...)
	return append(ed25519.Sign(signer, slices.Concat([]byte(key+"\n"), stamped)), stamped...)
}

// Unseal returns the content of a stored object, which must be no older than its entry claims.
func Unseal(trust ed25519.PublicKey, e Entry, sealed []byte) ([]byte, error) {
	if !needsSeal(e.Key) {
		return sealed, nil
	}
	if len(sealed) < sealSize {
		return nil, errForged
	}
	signature, stamped := sealed[:ed25519.SignatureSize], sealed[ed25519.SignatureSize:]
	if !ed25519.Verify(trust, slices.Concat([]byte(e.Key+"\n"), stamped), signature) || int64(binary.BigEndian.Uint64(stamped)) < e.Stamp {
		return nil, errForged
	}
	return sealed[sealSize:], nil
}
