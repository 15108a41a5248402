package emulator

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/slipway/slipway/internal/spec"
)

// Resource is one in the API's own JSON. It has no type because the emulator keeps whatever it is sent.
type Resource map[string]any

// Get returns the value at a path of keys, or nil.
func (r Resource) Get(keys ...string) any {
	var value any = map[string]any(r)
	for _, key := range keys {
		tree, _ := value.(map[string]any)
		value = tree[key]
	}
	return value
}

// Text is Get for a string.
func (r Resource) Text(keys ...string) string {
	text, _ := r.Get(keys...).(string)
	return text
}

// Part is Get for an object. What it returns can be written to if the object is there.
func (r Resource) Part(keys ...string) Resource {
	tree, _ := r.Get(keys...).(map[string]any)
	return tree
}

func (r Resource) clone() (copied Resource) {
	data, _ := json.Marshal(r)        // it came from JSON
	_ = json.Unmarshal(data, &copied) // and so goes back
	return copied
}

// states holds those of a collection's resources while they exist and afterwards, where they are not AVAILABLE and TERMINATED.
var states = map[string][2]string{
	"instances": {"RUNNING", "TERMINATED"}, "instancePools": {"RUNNING", "TERMINATED"},
	"volumeAttachments": {"ATTACHED", "DETACHED"}, "vnicAttachments": {"ATTACHED", "DETACHED"}, "bootVolumeAttachments": {"ATTACHED", "DETACHED"},
	"publicIps": {"ASSIGNED", "TERMINATED"}, "tagNamespaces": active, "tags": active, "dynamicGroups": active, "policies": active,
	"networkLoadBalancers": active, "loadBalancers": active, "bastions": active,
}

var active = [2]string{"ACTIVE", "DELETED"}

func statesOf(collection string) [2]string {
	return cmp.Or(states[path.Base(collection)], [2]string{"AVAILABLE", "TERMINATED"})
}

func (r Resource) exists() bool {
	return r != nil && !slices.Contains([]string{"TERMINATED", "DELETED", "DETACHED"}, r.Text("lifecycleState"))
}

// add keeps a new resource. One that belongs to another is found by its name.
func (s *Server) add(collection string, r Resource) Resource {
	s.serial++
	kind := strings.ToLower(strings.TrimSuffix(path.Base(collection), "s"))
	r["id"] = cmp.Or(r.Text("id"), fmt.Sprintf("ocid1.%s.oc1..%.20s", kind, spec.Digest(fmt.Append(nil, s.serial))))
	r["lifecycleState"], r["timeCreated"] = statesOf(collection)[0], time.Now().UTC().Format(time.RFC3339Nano)
	key := collection + "/" + r.Text("id")
	if strings.Contains(collection, "/") {
		key = collection + "/" + cmp.Or(r.Text("name"), r.Text("id"))
	}
	if s.resources[key] == nil {
		s.order = append(s.order, key)
	}
	s.resources[key] = r
	return r
}

// Add puts a resource into a collection, as if someone else had made it, and returns its id.
func (s *Server) Add(collection string, r Resource) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.add(collection, r.clone()).Text("id")
}

// all returns the existing resources of a collection that have some values, given as pairs of a key and its value.
func (s *Server) all(collection string, pairs ...string) []Resource {
	found := []Resource{}
	for _, key := range s.order {
		r := s.resources[key]
		matches := path.Dir(key) == collection && r.exists()
		for pair := range slices.Chunk(pairs, 2) {
			matches = matches && r.Text(pair[0]) == pair[1]
		}
		if matches {
			found = append(found, r)
		}
	}
	return found
}

// All returns copies of the existing resources of a collection that have some values, given as pairs of a key and its value.
func (s *Server) All(collection string, pairs ...string) []Resource {
	s.mu.Lock()
	defer s.mu.Unlock()
	found := s.all(collection, pairs...)
	for i, r := range found {
		found[i] = r.clone()
	}
	return found
}

// Existing returns the path of every resource that exists.
func (s *Server) Existing() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(s.order), func(key string) bool { return !s.resources[key].exists() })
}

func (s *Server) read(c *call) any {
	if strings.Count(c.path, "/")%2 == 1 {
		// What belongs to another resource has no state that says it is gone.
		if r := s.resources[c.path]; r.exists() || r != nil && strings.Count(c.path, "/") == 1 {
			return r
		}
		return NotFound
	}
	var pairs []string
	for _, key := range []string{"instanceId", "subnetId", "ipAddress"} {
		if value := c.URL.Query().Get(key); value != "" {
			pairs = append(pairs, key, value)
		}
	}
	if c.path == "networkLoadBalancers" {
		return Resource{"items": s.all(c.path)}
	}
	return s.all(c.path, pairs...)
}

func (s *Server) create(c *call) any {
	if refusal := s.complete(c); refusal != nil {
		return refusal
	}
	made := s.add(c.path, c.in)
	switch c.path {
	case "instances":
		s.plug(made)
	case "instancePools":
		s.resize(made)
	}
	return s.finished(c, made)
}

func (s *Server) update(c *call) any {
	r := s.resources[c.path]
	if !r.exists() {
		return NotFound
	}
	maps.Copy(r, c.in)
	if path.Dir(c.path) == "instancePools" {
		s.resize(r)
	}
	return s.finished(c, r)
}

func (s *Server) delete(c *call) any {
	r, collection := s.resources[c.path], path.Dir(c.path)
	if !r.exists() {
		return NotFound
	}
	if refusal := s.inUse(collection, r); refusal != nil {
		return refusal
	}
	s.end(collection, r)
	s.finished(c, r)
	return nil
}

// end deletes a resource with what belongs to it.
func (s *Server) end(collection string, r Resource) {
	id := r.Text("id")
	r["lifecycleState"] = statesOf(collection)[1]
	for _, key := range s.order {
		switch other := s.resources[key]; {
		case !other.exists():
		case other.Text("instancePoolId") == id:
			s.end("instances", s.resources["instances/"+other.Text("id")])
		case strings.HasPrefix(key, collection+"/"+id+"/"), other.Text("instanceId") == id, collection == "instances" && other.Text("id") == id:
			s.end(path.Dir(key), other)
		}
	}
}

// finished answers a change, whose work request has succeeded at once.
func (s *Server) finished(c *call, r Resource) Resource {
	// A change of what belongs to another resource is that one's.
	owner := append(strings.Split(c.path, "/"), r.Text("id"))
	var touched []Resource
	for _, action := range []string{"CREATED", "UPDATED", "DELETED"} {
		touched = append(touched, Resource{"entityType": strings.ToLower(owner[0]) + " identity", "actionType": action, "identifier": owner[1]})
	}
	s.serial++
	id := fmt.Sprint("work", s.serial)
	s.resources["workRequests/"+id] = Resource{"id": id, "status": "SUCCEEDED", "percentComplete": 100, "resources": touched, "timeFinished": r["timeCreated"]}
	s.resources["taggingWorkRequests/"+id] = s.resources["workRequests/"+id]
	c.w.Header().Set("Opc-Work-Request-Id", id)
	return r
}
