package addons

import (
	"crypto/ecdsa"
	"crypto/sha256"
	"crypto/x509"
	"encoding/base64"
	"errors"
	"fmt"

	"k8s.io/client-go/util/keyutil"
)

// KeySet returns the JSON Web Key Set that the API server gives for the P-256 key, in PEM, that it signs tokens with.
func KeySet(privateKey string) (string, error) {
	parsed, err := keyutil.ParsePrivateKeyPEM([]byte(privateKey))
	key, ok := parsed.(*ecdsa.PrivateKey)
	if !ok {
		return "", errors.Join(errors.New("the key of service accounts is not an ECDSA key"), err)
	}
	der, derErr := x509.MarshalPKIXPublicKey(&key.PublicKey)
	point, err := key.PublicKey.Bytes()
	if err := errors.Join(derErr, err); err != nil {
		return "", err
	}
	id, text := sha256.Sum256(der), base64.RawURLEncoding.EncodeToString
	return fmt.Sprintf(`{"keys":[{"use":"sig","kty":"EC","kid":%q,"crv":"P-256","alg":"ES256","x":%q,"y":%q}]}`,
		text(id[:]), text(point[1:33]), text(point[33:])), nil
}

// Discovery returns the OpenID configuration of an issuer whose KeySet lies at a path below it.
func Discovery(issuer, keys string) string {
	return fmt.Sprintf(`{"issuer":%q,"jwks_uri":%q,"authorization_endpoint":"urn:kubernetes:programmatic_authorization",`+
		`"response_types_supported":["id_token"],"subject_types_supported":["public"],`+
		`"id_token_signing_alg_values_supported":["ES256"],"claims_supported":["sub","iss"]}`, issuer, issuer+"/"+keys)
}
