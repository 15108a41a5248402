package ocitest

import (
	"bytes"
	"crypto"
	"crypto/rand"
	"crypto/sha256"
	"crypto/x509"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/slipway/slipway/internal/cloud/oci/emulator"
)

// Front is the API as instances reach it. It passes on to the emulator what is signed and allowed.
type Front struct {
	*emulator.Server
	region             string
	root, intermediate *credential

	mu       sync.Mutex
	sessions map[string]session
	denied   map[string]bool
}

// session is what a token stands for. Its groups are those of the moment when it was issued.
type session struct {
	key    crypto.PublicKey
	groups []string
}

// NewFront returns the front of a region.
func NewFront(tenancy *emulator.Server, region string) *Front {
	root := issue(nil, "root")
	return &Front{Server: tenancy, region: region, root: root, intermediate: issue(root, "intermediate"), sessions: map[string]session{}, denied: map[string]bool{}}
}

// Denied lists the requests that have been refused.
func (f *Front) Denied() []string {
	f.mu.Lock()
	defer f.mu.Unlock()
	return slices.Sorted(maps.Keys(f.denied))
}

// ServeHTTP implements http.Handler.
func (f *Front) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	f.mu.Lock()
	caller := f.sessions[Field(r, "keyId")]
	f.mu.Unlock()
	var err error
	if r.URL.Path == "/v1/x509" {
		err = f.federate(w, r)
	} else {
		err = Verify(r, caller.key)
	}
	refusal := emulator.NotFound
	switch {
	case err != nil:
		refusal = &emulator.Refusal{Status: http.StatusUnauthorized, Code: "NotAuthenticated", Message: err.Error()}
	case r.URL.Path == "/v1/x509":
		return
	case r.URL.Path == "/v1/instancePrincipalRootCACertificates":
		_ = json.NewEncoder(w).Encode(map[string][][]byte{"certificates": {f.root.Raw}}) // the caller may have gone
		return
	case Allowed(f.statements(), caller.groups, f.access(r)):
		f.Server.ServeHTTP(w, r)
		return
	case strings.HasPrefix(r.Host, "objectstorage."):
		refusal = emulator.NoBucket
	}
	f.mu.Lock()
	f.denied[r.Method+" "+r.URL.Path+": "+refusal.Code] = true
	f.mu.Unlock()
	refusal.Send(w)
}

// federate trades an instance's certificate for a token.
func (f *Front) federate(w http.ResponseWriter, r *http.Request) error {
	body, _ := io.ReadAll(r.Body) // then it does not parse
	r.Body = io.NopCloser(bytes.NewReader(body))
	var in struct {
		Certificate, PublicKey   []byte
		IntermediateCertificates [][]byte
	}
	if err := json.Unmarshal(body, &in); err != nil {
		return err
	}
	leaf, leafErr := x509.ParseCertificate(in.Certificate)
	key, err := x509.ParsePKIXPublicKey(in.PublicKey)
	if err := errors.Join(leafErr, err); err != nil {
		return err
	}
	fingerprint := strings.ReplaceAll(fmt.Sprintf("% x", sha256.Sum256(leaf.Raw)), " ", ":")
	if Field(r, "keyId") != Tenancy+"/fed-x509-sha256/"+fingerprint || !bytes.Equal(slices.Concat(in.IntermediateCertificates...), f.intermediate.Raw) {
		return errors.New("the key's id or the intermediate is not that of the certificate")
	}
	if err := errors.Join(leaf.CheckSignatureFrom(f.intermediate.Certificate), Verify(r, leaf.PublicKey)); err != nil {
		return err
	}
	claims := fmt.Sprintf(`{"exp": %d, "jti": %q}`, time.Now().Add(20*time.Minute).Unix(), rand.Text())
	token, groups := "e30."+base64.RawURLEncoding.EncodeToString([]byte(claims))+".x", f.groupsOf(leaf.Subject.CommonName)
	f.mu.Lock()
	f.sessions["ST$"+token] = session{key, groups}
	f.mu.Unlock()
	_, err = fmt.Fprintf(w, "{\n  \"token\" : %q\n}", token)
	return err
}

func (f *Front) groupsOf(id string) (groups []string) {
	variables := map[string]string{}
	for _, instance := range f.All("instances", "id", id) {
		variables["instance.compartment.id"] = instance.Text("compartmentId")
		for namespace := range instance.Part("definedTags") {
			for key, value := range instance.Part("definedTags", namespace) {
				variables["tag."+namespace+"."+key+".value"] = fmt.Sprint(value)
			}
		}
	}
	for _, group := range f.All("dynamicGroups") {
		if Holds(group.Text("matchingRule"), variables) {
			groups = append(groups, group.Text("id"))
		}
	}
	return groups
}

func (f *Front) statements() (all []string) {
	for _, policy := range f.All("policies") {
		for _, statement := range policy["statements"].([]any) {
			all = append(all, statement.(string))
		}
	}
	return all
}

var objectPattern = regexp.MustCompile(`^/n/[^/]+/b/([^/]+)/o(?:/(.+))?$`)

// operations holds what the calls of the agent need, by their method and path with no ids.
var operations = map[string]Access{
	"GET instances":               {Verb: "read", Kind: "instances"},
	"GET vnicAttachments":         {Verb: "inspect", Kind: "vnic-attachments"},
	"GET vnics":                   {Verb: "inspect", Kind: "vnics"},
	"GET instancePools":           {Verb: "inspect", Kind: "instance-pools"},
	"GET instancePools/instances": {Verb: "read", Kind: "instance-pools"},
	"POST instancePools/actions/terminationProceed": {
		Verb: "manage", Kind: "instance-pools", Variables: map[string]string{"request.operation": "TerminationProceedInstancePoolInstance"},
	},
}

func (f *Front) access(r *http.Request) Access {
	parts := objectPattern.FindStringSubmatch(r.URL.Path)
	if parts == nil {
		return operations[r.Method+" "+regexp.MustCompile(`^/\d+/|/ocid1[^/]+`).ReplaceAllString(r.URL.Path, "")]
	}
	permission := map[string]string{http.MethodGet: "OBJECT_READ", http.MethodPut: "OBJECT_CREATE", http.MethodDelete: "OBJECT_DELETE"}[r.Method]
	if _, there := f.Object(parts[1], parts[2]); there && r.Method == http.MethodPut {
		permission = "OBJECT_OVERWRITE"
	} else if parts[2] == "" {
		permission = "OBJECT_INSPECT"
	}
	return Object(permission, parts[1], parts[2])
}
