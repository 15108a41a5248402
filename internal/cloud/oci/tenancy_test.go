package oci

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/oracle/oci-go-sdk/v65/common"

	"github.com/slipway/slipway/internal/cloud/oci/emulator"
	"github.com/slipway/slipway/internal/cloud/oci/ocitest"
	"github.com/slipway/slipway/internal/spec"
)

var bucket = Bucket{Name: "slipway-prod-1234567", Namespace: emulator.Namespace, Region: "us-ashburn-1", Compartment: "ocid1.compartment.oc1..ours"}

func init() { pause, tokenPause = time.Millisecond, 0 }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// inProcess hands requests to a handler, so that no test opens a socket whatever the address.
type inProcess http.HandlerFunc

func (serve inProcess) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Host = r.URL.Host
	recorder := httptest.NewRecorder()
	serve(recorder, r)
	answer := recorder.Result()
	answer.Request = r
	return answer, nil
}

// tenancy holds a cluster's bucket and tag namespace.
type tenancy struct {
	*ocitest.Front
	t        *testing.T
	operator *Operator
}

func newTenancy(t *testing.T) tenancy {
	server := emulator.New()
	server.Drains = true
	server.Add("buckets", emulator.Resource{"id": bucket.Name})
	server.Add("tagNamespaces", emulator.Resource{"name": bucket.Name})
	server.Add("subnets", emulator.Resource{"id": "pools", "cidrBlock": "10.0.128.0/17"})
	keys := common.NewRawConfigurationProvider("tenancy", "user", bucket.Region, "00", userKeyPEM(), nil)
	web := &http.Client{Transport: inProcess(func(w http.ResponseWriter, r *http.Request) {
		if err := ocitest.Verify(r, userKey().Public()); err != nil {
			t.Errorf("%s %s: %v", r.Method, r.URL, err)
		}
		server.ServeHTTP(w, r)
	})}
	operator := &Operator{objects{client{bucket, web, func(bool) (common.KeyProvider, error) { return keys, nil }}}}
	return tenancy{ocitest.NewFront(server, "iad"), t, operator}
}

// allow gives every instance of the compartment some rights.
func (y tenancy) allow(rights ...string) {
	id := y.Add("dynamicGroups", emulator.Resource{"matchingRule": "instance.compartment.id = '" + bucket.Compartment + "'"})
	for i, right := range rights {
		verb, where, conditional := strings.Cut(right, " where ")
		if rights[i] = "Allow dynamic-group id " + id + " to " + verb + " in tenancy"; conditional {
			rights[i] += " where " + where
		}
	}
	y.Add("policies", emulator.Resource{"statements": rights})
}

func (y tenancy) post(path string, body emulator.Resource) (made emulator.Resource) {
	_, err := y.operator.call(y.t.Context(), http.MethodPost, y.operator.core(path), body, &made)
	must(y.t, err)
	return made
}

// launchDetails describes an instance of a group. It is of no cluster if group is empty.
func launchDetails(compartment, group, name string) emulator.Resource {
	details := emulator.Resource{"compartmentId": compartment, "createVnicDetails": emulator.Resource{"subnetId": "pools"}}
	if group != "" {
		details["definedTags"], details["freeformTags"] = emulator.Resource{bucket.Name: emulator.Resource{GroupTag: group}}, emulator.Resource{MachineTag: name}
	}
	return details
}

// boot returns the cloud as an instance sees it.
func (y tenancy) boot(instance emulator.Resource) *machine {
	metadata := y.Metadata(instance)
	boot := spec.Boot{Group: spec.Group(instance.Text("definedTags", bucket.Name, GroupTag)), Name: instance.Text("freeformTags", MachineTag)}
	return newMachine(bucket, boot, &http.Client{Transport: inProcess(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasPrefix(r.URL.Path, "/opc/") {
			metadata.ServeHTTP(w, r)
		} else {
			y.ServeHTTP(w, r)
		}
	})})
}

func (y tenancy) machine(group, name string) *machine {
	return y.boot(y.post("instances", launchDetails(bucket.Compartment, group, name)))
}
