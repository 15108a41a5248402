package oci

import (
	"fmt"
	"slices"
	"strings"

	"github.com/slipway/slipway/components"
	"github.com/slipway/slipway/internal/settings"
	"github.com/slipway/slipway/internal/spec"
)

// volumesTag is the value of the group tag on volumes that Kubernetes makes. No group has a dot in its name.
const volumesTag = "kubernetes.volumes"

// scope returns a compartment as a statement names it.
func (c *Cloud) scope(compartment string) string {
	if compartment == c.own.TenancyID {
		return "tenancy"
	}
	return "compartment id " + compartment
}

// anyOf returns the condition that a variable has one of some values.
func anyOf(variable string, values ...string) string {
	conditions := make([]string, len(values))
	for i, value := range values {
		conditions[i] = fmt.Sprintf("%s = '%s'", variable, value)
	}
	if len(values) == 1 {
		return conditions[0]
	}
	return "any {" + strings.Join(conditions, ", ") + "}"
}

// here returns a right in the cluster's compartment, under all of some conditions.
func (c *Cloud) here(what string, conditions ...string) string {
	right := what + " in " + c.scope(c.own.CompartmentID)
	switch len(conditions) {
	case 0:
		return right
	case 1:
		return right + " where " + conditions[0]
	}
	return right + " where all {" + strings.Join(conditions, ", ") + "}"
}

// inNetwork returns a right wherever a part of the cluster's network lies.
func (c *Cloud) inNetwork(what, where string) (rights []string) {
	for _, compartment := range slices.Concat([]string{c.own.CompartmentID}, c.networkCompartments) {
		rights = append(rights, what+" in "+c.scope(compartment)+where)
	}
	return rights
}

// rights returns all that the machines of a group may do, each as the end of a statement.
func (c *Cloud) rights(group components.Group) []string {
	rights := c.storeRights(group)
	if group != spec.ControlPlaneGroup {
		return rights
	}
	// The agent and the cloud controller ask who a node is, and the agent lets a drained one end.
	rights = append(rights, c.here("read instance-family"), c.here("read instance-pools"),
		c.here("manage instance-pools", anyOf("request.operation", "TerminationProceedInstancePoolInstance")))
	rights = append(rights, c.inNetwork("read virtual-network-family", "")...)
	rights = slices.Concat(rights, c.balancerRights(), c.storageRights(), c.autoscalerRights())
	slices.Sort(rights)
	return slices.Compact(rights)
}

// storeRights renders the group's grants. A policy cannot put the caller's id into an object's name,
// so a machine may write the statuses of its whole group. Nor can it bound a listing to a prefix.
func (c *Cloud) storeRights(group components.Group) []string {
	objects := map[spec.Right][]string{}
	for _, grant := range group.Grants() {
		objects[grant.Right] = append(objects[grant.Right], grant.Prefix+"*")
	}
	bucket := anyOf("target.bucket.name", c.bucket.Name)
	rights := []string{c.here("inspect objects", bucket)}
	for right, permissions := range settings.Sorted(map[spec.Right][]string{
		spec.Read: {"OBJECT_READ"}, spec.Create: {"OBJECT_CREATE"}, spec.WriteOwn: {"OBJECT_CREATE", "OBJECT_OVERWRITE"},
	}) {
		if names := objects[right]; len(names) > 0 {
			rights = append(rights, c.here("manage objects", bucket, anyOf("target.object.name", names...), anyOf("request.permission", permissions...)))
		}
	}
	return rights
}

// balancerRights let the cloud controller make load balancers for Services, and open the security lists for them.
func (c *Cloud) balancerRights() []string {
	if c.subnets[servicesUse] == nil {
		return nil
	}
	return slices.Concat([]string{c.here("manage load-balancers"), c.here("manage network-load-balancers")},
		c.inNetwork("use virtual-network-family", ""), c.inNetwork("manage security-lists", " where "+anyOf("request.permission", "SECURITY_LIST_UPDATE")))
}

// volumeRights allow making volumes, and all else only on those with one of some values of the group tag. etcd's have none.
func (c *Cloud) volumeRights(values ...string) []string {
	return []string{
		c.here("manage volumes", anyOf("request.permission", "VOLUME_INSPECT", "VOLUME_CREATE")),
		c.here("manage volumes", anyOf("target.resource.tag."+c.groupTagName(), values...)),
		c.here("manage volume-attachments"), c.tagRight(),
	}
}

// tagRight includes the namespace of the default tags that most tenancies have, without which a pool starts no instance.
func (c *Cloud) tagRight() string {
	return "use tag-namespaces in tenancy where " + anyOf("target.tag-namespace.name", c.bucket.Name, "Oracle-Tags")
}

func (c *Cloud) storageRights() []string {
	if c.settings.Addons.Storage == nil {
		return nil
	}
	return append(c.volumeRights(volumesTag), c.here("inspect compartments"),
		c.here("use instances", anyOf("request.permission", "INSTANCE_ATTACH_VOLUME", "INSTANCE_DETACH_VOLUME")))
}

// autoscalerRights are wide because a pool starts and ends instances with the rights of whoever resized it.
func (c *Cloud) autoscalerRights() []string {
	if c.settings.Addons.Autoscaler == nil {
		return nil
	}
	rights := slices.Concat([]string{
		c.here("manage instance-pools"), c.here("manage instance-configurations"), c.here("manage instance-family"), c.here("inspect compartments"), c.tagRight(),
	}, c.inNetwork("use virtual-network-family", ""))
	var withVolumes []string
	for name, g := range settings.Sorted(c.groups) {
		if g.scales && g.VolumeGiB > 0 {
			withVolumes = append(withVolumes, string(name))
		}
	}
	if len(withVolumes) > 0 {
		rights = append(rights, c.volumeRights(withVolumes...)...)
	}
	return rights
}
