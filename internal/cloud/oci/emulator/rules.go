package emulator

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"net/netip"
	"path"
	"slices"
	"strings"

	"github.com/slipway/slipway/internal/spec"
)

// complete adds to a new resource what OCI would, or refuses it.
func (s *Server) complete(c *call) *Refusal {
	r := c.in
	// The provider plans an update for as long as it has not been told that these are empty.
	for _, key := range []string{"definedTags", "systemTags", "securityAttributes", "extendedMetadata"} {
		if r[key] == nil {
			r[key] = Resource{}
		}
	}
	switch path.Base(c.path) {
	case "natGateways":
		r["natIp"] = s.publicAddress()
	case "publicIps":
		r["ipAddress"] = s.publicAddress()
	case "bastions":
		r["privateEndpointIpAddress"] = s.freeAddress(r.Text("targetSubnetId"))
	case "networkLoadBalancers":
		addresses := []Resource{{"ipAddress": cmp.Or(r.Text("assignedPrivateIpv4"), s.freeAddress(r.Text("subnetId"))), "isPublic": false}}
		if r["isPrivate"] == false {
			addresses = append(addresses, Resource{"ipAddress": s.publicAddress(), "isPublic": true})
		}
		r["ipAddresses"] = addresses
	case "backends":
		r["name"] = cmp.Or(r.Text("name"), fmt.Sprint(r["ipAddress"], ":", r["port"]))
	case "tags":
		r["tagNamespaceId"] = path.Base(path.Dir(c.path))
	case "policies", "dynamicGroups", "tagNamespaces":
		if len(s.all(c.path, "name", r.Text("name"))) > 0 {
			return invalid("the tenancy has %s already", r["name"])
		}
	case "volumeAttachments":
		if r["attachmentType"] = r["type"]; len(s.all(c.path, "volumeId", r.Text("volumeId"))) > 0 {
			return invalid("%s is attached already", r["volumeId"])
		}
	case "instances":
		return s.checkInstance(r)
	}
	return nil
}

func (s *Server) checkInstance(r Resource) *Refusal {
	if address := r.Text("createVnicDetails", "privateIp"); len(s.all("privateIps", "ipAddress", address)) > 0 {
		return invalid("%s is in use", address)
	}
	if metadata, _ := json.Marshal(r["metadata"]); len(metadata) > 32000 { // it came from JSON
		return invalid("the metadata has %d bytes", len(metadata))
	}
	for namespace := range r.Part("definedTags") {
		if len(s.all("tagNamespaces", "name", namespace)) == 0 {
			return invalid("there is no tag namespace %s", namespace)
		}
	}
	return nil
}

// inUse refuses to delete what another resource names.
func (s *Server) inUse(collection string, r Resource) *Refusal {
	if collection == "instancePools" && holds(r) && len(s.members(r)) > 0 {
		return invalid("%s would wait for its members to be drained", r["displayName"])
	}
	if !slices.Contains([]string{"vcns", "subnets", "routeTables", "securityLists", "networkSecurityGroups", "volumes", "instanceConfigurations"}, collection) {
		return nil
	}
	for _, key := range s.order {
		other := s.resources[key]
		// A pool's member only remembers what it was made from.
		if !other.exists() || strings.Contains(key, r.Text("id")) || other.Text("instancePoolId") != "" || path.Dir(key) == "instances" {
			continue
		}
		if text, _ := json.Marshal(other); strings.Contains(string(text), r.Text("id")) { // it came from JSON
			return invalid("%s is in use by %s", r["displayName"], key)
		}
	}
	return nil
}

// publicAddress returns one of a range that is set aside for documentation.
func (s *Server) publicAddress() string {
	s.serial++
	return fmt.Sprint("192.0.2.", s.serial%254+1)
}

func (s *Server) freeAddress(subnet string) string {
	s.serial++
	addresses, err := netip.ParsePrefix(s.resources["subnets/"+subnet].Text("cidrBlock"))
	if err != nil {
		return ""
	}
	for address := spec.Host(addresses, spec.Size(addresses)/2+s.serial%(spec.Size(addresses)/4)); ; address = address.Next() {
		if len(s.all("privateIps", "ipAddress", address.String())) == 0 {
			return address.String()
		}
	}
}

// plug gives a new instance its VNIC and boot volume.
func (s *Server) plug(instance Resource) {
	id, vnic := instance["id"], instance.Part("createVnicDetails").clone()
	if vnic == nil {
		vnic = Resource{}
	}
	vnic["instanceId"], vnic["isPrimary"] = id, true
	vnic["privateIp"] = cmp.Or(vnic.Text("privateIp"), s.freeAddress(vnic.Text("subnetId")))
	if vnic["assignPublicIp"] == true {
		vnic["publicIp"] = s.publicAddress()
	}
	s.add("vnicAttachments", Resource{"instanceId": id, "vnicId": s.add("vnics", vnic)["id"]})
	s.add("privateIps", Resource{"instanceId": id, "subnetId": vnic["subnetId"], "ipAddress": vnic["privateIp"], "isReserved": false})
	source := instance.Part("sourceDetails")
	boot := s.add("bootVolumes", Resource{"instanceId": id, "sizeInGBs": source["bootVolumeSizeInGBs"], "vpusPerGB": source["bootVolumeVpusPerGB"]})
	s.add("bootVolumeAttachments", Resource{"instanceId": id, "bootVolumeId": boot["id"]})
	instance["imageId"] = source["imageId"]
}

// act answers a call on one resource.
func (s *Server) act(c *call, key, action string) any {
	r := s.resources[key]
	if !r.exists() {
		return NotFound
	}
	given, _ := c.in["securityRules"].([]any)
	switch action {
	case "addSecurityRules":
		for _, rule := range given {
			s.add(key+"/securityRules", rule.(map[string]any))
		}
		return c.in
	case "updateSecurityRules":
		for _, rule := range given {
			if old := s.resources[key+"/securityRules/"+Resource(rule.(map[string]any)).Text("id")]; old != nil {
				maps.Copy(old, rule.(map[string]any))
			}
		}
		return c.in
	case "removeSecurityRules":
		ids, _ := c.in["securityRuleIds"].([]any)
		for _, id := range ids {
			delete(s.resources, fmt.Sprint(key, "/securityRules/", id))
		}
		return nil
	case "detachInstance", "terminationProceed":
		return s.release(r, c.in, action)
	}
	return invalid("the emulator has no action %s", action)
}
