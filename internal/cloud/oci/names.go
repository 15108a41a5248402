// Package oci is what the agent and the provider do on Oracle Cloud while they run.
//
// It takes credentials, signing and regions from the OCI SDK but makes its few calls itself,
// since the SDK's client for Compute and Networking is one very large package.
package oci

import (
	"fmt"
	"net/url"

	"github.com/oracle/oci-go-sdk/v65/common"
)

// Free-form tags, whose keys take no dots.
const (
	// ClusterTag holds the store's bucket, on what the program makes.
	ClusterTag = "slipway-cluster"
	// KubernetesTag holds the store's bucket, on the balancers and volumes that Kubernetes makes.
	KubernetesTag = "slipway-kubernetes"
	// MachineTag holds the name of a single machine.
	MachineTag = "slipway-machine"
)

// GroupTag is the one key of the cluster's tag namespace. Dynamic groups match on it, which they cannot on a free-form tag.
const GroupTag = "group"

// Where volumes appear on an image that has consistent device paths.
const (
	EtcdDevice   = "/dev/oracleoci/oraclevdb"
	WorkerDevice = "/dev/oracleoci/oraclevdc"
)

// Bucket locates a store, and the cluster that it belongs to.
type Bucket struct {
	// Name is also that of the cluster's tag namespace.
	Name                           string
	Namespace, Region, Compartment string
}

// ParseBucket is the inverse of Bucket.String.
func ParseBucket(u *url.URL) (Bucket, error) {
	q := u.Query()
	b := Bucket{Name: u.Host, Namespace: q.Get("namespace"), Region: q.Get("region"), Compartment: q.Get("compartment")}
	if b.Name == "" || b.Namespace == "" || b.Region == "" {
		return b, fmt.Errorf("%s is no store on OCI; write oci://<bucket>?namespace=<namespace>&region=<region>", u)
	}
	return b, nil
}

// String returns the store's URL.
func (b Bucket) String() string {
	return "oci://" + b.Name + "?" + url.Values{"compartment": {b.Compartment}, "namespace": {b.Namespace}, "region": {b.Region}}.Encode()
}

// Region returns the full name of a region that may be given by its key, such as IAD.
func Region(name string) string { return string(common.StringToRegion(name)) }

// Host returns that of a service in the store's region and realm.
func (b Bucket) Host(service string) string { return common.Region(b.Region).Endpoint(service) }

// Path returns that of the bucket's objects in the API of Object Storage.
func (b Bucket) Path() string { return "/n/" + b.Namespace + "/b/" + b.Name + "/o" }
