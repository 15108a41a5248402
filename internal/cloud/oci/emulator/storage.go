package emulator

import (
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Namespace is the tenancy's in Object Storage.
const Namespace = "rehearsal"

// pageSize is far below OCI's, so that listings take several pages.
const pageSize = 10

// NoBucket is also the answer of Object Storage to a caller who lacks the right.
var NoBucket = &Refusal{http.StatusNotFound, "BucketNotFound", "Either the bucket does not exist or you are not authorized to access it."}

type object struct {
	data     []byte
	header   http.Header
	modified time.Time
}

// Object returns the content of an object, and whether it is there.
func (s *Server) Object(bucket, name string) ([]byte, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	o, ok := s.objects[bucket+"/"+name]
	return o.data, ok
}

// Objects returns the names in a bucket that have a prefix.
func (s *Server) Objects(bucket, prefix string) []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.names(bucket, prefix)
}

// storage answers below n/<namespace>/b/<bucket>/.
func (s *Server) storage(c *call) any {
	parts := append(strings.SplitN(c.path, "/", 6), "", "", "", "", "")
	name, below := parts[3], parts[4]
	bucket := s.resources["buckets/"+name]
	switch {
	case parts[1] == "":
		return Namespace
	case name == "" && s.resources["buckets/"+c.in.Text("name")].exists():
		return invalid("the bucket %s exists already", c.in["name"])
	case name == "":
		c.in["id"], c.in["namespace"], c.in["storageTier"], c.in["versioning"] = c.in["name"], Namespace, "Standard", "Disabled"
		return s.add("buckets", c.in)
	case !bucket.exists():
		return NoBucket
	case below == "o" && parts[5] == "":
		return s.listObjects(name, c)
	case below == "o":
		return s.object(name+"/"+parts[5], c)
	case below == "retentionRules":
		return Resource{"items": []Resource{}}
	case below == "l" && c.Method == http.MethodPut:
		c.in["timeCreated"], bucket["lifecycle"] = bucket["timeCreated"], c.in
		return c.in
	case below == "l" && c.Method == http.MethodDelete:
		delete(bucket, "lifecycle")
		return nil
	case below == "l" && bucket["lifecycle"] == nil:
		return NotFound
	case below == "l":
		return bucket["lifecycle"]
	case c.Method == http.MethodDelete && len(s.names(name, "")) > 0:
		return invalid("the bucket %s is not empty", name)
	case c.Method == http.MethodDelete:
		s.end("buckets", bucket)
		return nil
	}
	maps.Copy(bucket, c.in)
	return bucket
}

func (s *Server) names(bucket, prefix string) (names []string) {
	for _, key := range slices.Sorted(maps.Keys(s.objects)) {
		if strings.HasPrefix(key, bucket+"/"+prefix) {
			names = append(names, key[len(bucket)+1:])
		}
	}
	return names
}

func (s *Server) listObjects(bucket string, c *call) Resource {
	query, page, objects := c.URL.Query(), Resource{}, []Resource{}
	for _, name := range s.names(bucket, query.Get("prefix")) {
		if name < query.Get("start") {
			continue
		} else if len(objects) == pageSize {
			page["nextStartWith"] = name
			break
		}
		o := s.objects[bucket+"/"+name]
		// Only the name comes unasked.
		listed := Resource{"name": name}
		for field, value := range map[string]any{"etag": o.header.Get("ETag"), "timeModified": o.modified} {
			if strings.Contains(query.Get("fields"), field) {
				listed[field] = value
			}
		}
		objects = append(objects, listed)
	}
	page["objects"] = objects
	return page
}

func (s *Server) object(key string, c *call) any {
	o, there := s.objects[key]
	switch {
	case c.Method == http.MethodPut && there && c.Header.Get("If-None-Match") == "*":
		return &Refusal{http.StatusPreconditionFailed, "IfNoneMatchFailed", "The If-None-Match header is '*' but there is an existing entity."}
	case c.Method == http.MethodPut:
		s.serial++
		o = object{c.body, http.Header{"Etag": {strconv.Itoa(s.serial)}, "Content-Type": {"application/octet-stream"}}, time.Now().UTC()}
		for name, values := range c.Header {
			if strings.HasPrefix(name, "Opc-Meta-") {
				o.header[name] = values
			}
		}
		s.objects[key] = o
		return nil
	case !there:
		return &Refusal{http.StatusNotFound, "ObjectNotFound", "The object was not found in the bucket."}
	case c.Method == http.MethodDelete:
		delete(s.objects, key)
		return nil
	}
	maps.Copy(c.w.Header(), o.header)
	c.w.Header().Set("Content-Length", strconv.Itoa(len(o.data)))
	return o.data
}
