package ocitest

import (
	"bytes"
	"crypto"
	"crypto/rsa"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"time"
)

// Field returns one of a request's signature, such as keyId.
func Field(r *http.Request, name string) string {
	return append(regexp.MustCompile(`[ ,]`+name+`="([^"]*)"`).FindStringSubmatch(r.Header.Get("Authorization")), "", "")[1]
}

// Verify checks that a key has signed all of a request that OCI wants signed.
func Verify(r *http.Request, key crypto.PublicKey) error {
	names, needed := strings.Fields(Field(r, "headers")), []string{"date", "(request-target)"}
	if r.URL.Path != "/v1/x509" {
		needed = append(needed, "host")
	}
	if (r.Method == http.MethodPost || r.Method == http.MethodPut) && !strings.HasPrefix(r.Host, "objectstorage.") {
		body, _ := io.ReadAll(r.Body) // then the digest differs
		r.Body, needed = io.NopCloser(bytes.NewReader(body)), append(needed, "content-length", "content-type", "x-content-sha256")
		if sum := sha256.Sum256(body); r.Header.Get("X-Content-Sha256") != base64.StdEncoding.EncodeToString(sum[:]) {
			return errors.New("the body is not the one that was signed")
		}
	}
	for _, name := range needed {
		if !slices.Contains(names, name) {
			return fmt.Errorf("%s is not signed", name)
		}
	}
	if date, err := http.ParseTime(r.Header.Get("Date")); err != nil || time.Since(date).Abs() > 5*time.Minute {
		return errors.New("the date is not within five minutes")
	}
	derived := map[string]string{"(request-target)": strings.ToLower(r.Method) + " " + r.URL.RequestURI(), "host": r.Host, "content-length": fmt.Sprint(r.ContentLength)}
	for i, name := range names {
		value, ok := derived[name]
		if !ok {
			value = r.Header.Get(name)
		}
		names[i] = name + ": " + value
	}
	sum := sha256.Sum256([]byte(strings.Join(names, "\n")))
	signature, _ := base64.StdEncoding.DecodeString(Field(r, "signature")) // then it does not verify
	public, ok := key.(*rsa.PublicKey)
	if !ok {
		return errors.New("the key is unknown")
	}
	return rsa.VerifyPKCS1v15(public, crypto.SHA256, sum[:], signature)
}
