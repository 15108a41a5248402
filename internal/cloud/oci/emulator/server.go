// Package emulator stands in for the parts of OCI's API that Slipway and the OCI provider call, in rehearsals and tests.
//
// It keeps what it is sent, adds what OCI would, and refuses a few things that OCI refuses: IAM writes outside the
// home region, an address or a volume with two holders, and deleting what is in use. It checks no signature or right.
package emulator

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
)

// Server is one tenancy, and an http.Handler for every service's host name.
type Server struct {
	// Drains says that pools hold their members for a drain. Without it they end them at once, as there is no cluster to ask.
	Drains bool

	mu     sync.Mutex
	serial int
	// resources holds everything by its path below the API's version, and order the paths as they came.
	resources map[string]Resource
	order     []string
	objects   map[string]object
	shapes    []string
	// imageDay is in the name of the newest platform image.
	imageDay int
}

// New returns a tenancy with nothing in it.
func New() *Server {
	return &Server{resources: map[string]Resource{}, objects: map[string]object{}, shapes: usualShapes, imageDay: 1}
}

// call is one request.
type call struct {
	*http.Request
	w               http.ResponseWriter
	service, region string
	// path is below the API's version, if it has one.
	path string
	body []byte
	in   Resource
}

// Refusal is an error as OCI sends it.
type Refusal struct {
	Status  int    `json:"-"`
	Code    string `json:"code"`
	Message string `json:"message"`
}

// Send answers a request with the refusal.
func (r *Refusal) Send(w http.ResponseWriter) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(r.Status)
	_ = json.NewEncoder(w).Encode(r) // the caller may have gone
}

// NotFound is also OCI's answer to a caller who lacks the right.
var NotFound = &Refusal{http.StatusNotFound, "NotAuthorizedOrNotFound", "Authorization failed or requested resource not found."}

// invalid stands for conflicts too, which the provider would try again for minutes.
func invalid(format string, args ...any) *Refusal {
	return &Refusal{http.StatusBadRequest, "InvalidParameter", fmt.Sprintf(format, args...)}
}

// ServeHTTP implements http.Handler.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	c := &call{Request: r, w: w, path: strings.Trim(r.URL.Path, "/"), in: Resource{}}
	labels := append(strings.Split(r.Host, "."), "")
	c.service, c.region = labels[0], labels[1]
	if r.Body != nil {
		var err error
		if c.body, err = io.ReadAll(r.Body); err != nil {
			invalid("%v", err).Send(w)
			return
		}
	}
	if r.Header.Get("Content-Type") == "application/json" {
		_ = json.Unmarshal(c.body, &c.in) // a call with no body has that type too
	}
	w.Header().Set("Content-Type", "application/json")
	s.mu.Lock()
	answer := s.answer(c)
	data, isObject := answer.([]byte)
	if !isObject && answer != nil {
		data, _ = json.Marshal(answer) // it came from JSON
	}
	s.mu.Unlock()
	if refusal, refused := answer.(*Refusal); refused {
		w.WriteHeader(refusal.Status)
	}
	_, _ = w.Write(data) // the caller may have gone
}

// answer returns a *Refusal, an object's bytes, what is to be sent as JSON, or nil.
func (s *Server) answer(c *call) any {
	if c.service == "objectstorage" {
		return s.storage(c)
	}
	_, c.path, _ = strings.Cut(c.path, "/")
	if c.Method == http.MethodGet {
		if answer := s.lookUp(c); answer != nil {
			return answer
		}
		return s.read(c)
	}
	if c.service == "identity" && c.region != homeRegion(c) {
		return &Refusal{http.StatusForbidden, "NotAllowed", "Please go to your home region to execute CREATE, UPDATE and DELETE operations."}
	}
	if path, action, ok := strings.Cut(c.path, "/actions/"); ok {
		return s.act(c, path, action)
	}
	switch c.Method {
	case http.MethodPost:
		return s.create(c)
	case http.MethodPut:
		return s.update(c)
	}
	return s.delete(c)
}
