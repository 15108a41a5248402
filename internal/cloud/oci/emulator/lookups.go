package emulator

import (
	"cmp"
	"fmt"
	"net/netip"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/slipway/slipway/internal/spec"
)

var usualShapes = []string{"VM.Standard.E5.Flex", "VM.Standard.A1.Flex"}

var shapePattern = regexp.MustCompile(`(?i)\b(VM|BM)\.[\w.-]+`)

// threeDomains holds the regions that have more than one availability domain, with the names that those start with.
var threeDomains = map[string]string{
	"us-ashburn-1": "US-ASHBURN", "us-phoenix-1": "PHX", "us-chicago-1": "US-CHICAGO-1", "eu-frankfurt-1": "EU-FRANKFURT-1", "uk-london-1": "UK-LONDON-1",
}

// Invent makes up the shapes, the VCN and the subnets that a stack file names as existing.
func (s *Server) Invent(stackFile []byte) {
	var file struct {
		Config struct {
			Network struct{ CIDR string } `json:"slipway:network"`
			OCI     struct {
				VCN struct{ ID, FixedSubnet, Subnet, PublicSubnet, ServiceSubnet string }
			} `json:"slipway:oci"`
		}
	}
	_ = yaml.Unmarshal(stackFile, &file) // the program says what is wrong with a file
	s.shapes = slices.Concat(s.shapes, shapePattern.FindAllString(string(stackFile), -1))
	vcn := file.Config.OCI.VCN
	if vcn.ID == "" {
		return
	}
	cidr, err := netip.ParsePrefix(strings.TrimSpace(file.Config.Network.CIDR))
	if err != nil || !cidr.Addr().Is4() || cidr.Bits() > 24 {
		cidr = netip.MustParsePrefix("10.0.0.0/16")
	}
	const compartment = "ocid1.compartment.oc1..network"
	s.Add("vcns", Resource{"id": vcn.ID, "compartmentId": compartment, "cidrBlocks": []netip.Prefix{cidr}})
	for i, id := range slices.Backward([]string{vcn.FixedSubnet, vcn.Subnet, vcn.PublicSubnet, vcn.ServiceSubnet}) {
		if id != "" {
			s.Add("subnets", Resource{"id": id, "compartmentId": compartment, "vcnId": vcn.ID, "cidrBlock": spec.Part(cidr, 2, i), "prohibitPublicIpOnVnic": false})
		}
	}
}

// PublishImage makes look-ups find newer images.
func (s *Server) PublishImage() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.imageDay++
}

// homeRegion is Phoenix in the commercial realm.
func homeRegion(c *call) string {
	if strings.HasSuffix(c.Host, ".oraclecloud.com") {
		return "us-phoenix-1"
	}
	return c.region
}

// lookUp answers what no one has made, or returns nil.
func (s *Server) lookUp(c *call) any {
	var found []Resource
	query := c.URL.Query()
	switch {
	case strings.HasSuffix(c.path, "/regionSubscriptions"):
		return []Resource{{"regionName": c.region, "isHomeRegion": false, "status": "READY"}, {"regionName": homeRegion(c), "isHomeRegion": true, "status": "READY"}}
	case c.path == "availabilityDomains":
		for i := 1; i == 1 || i <= 3 && threeDomains[c.region] != ""; i++ {
			name := fmt.Sprint("Uocm:", cmp.Or(threeDomains[c.region], strings.ToUpper(c.region)), "-AD-", i)
			found = append(found, Resource{"name": name, "compartmentId": query.Get("compartmentId")})
		}
	case c.path == "services":
		return []Resource{
			{"id": "ocid1.service.oc1..storage", "name": "Object Storage", "cidrBlock": "oci-xyz-objectstorage"},
			{"id": "ocid1.service.oc1..all", "name": "All Services In Oracle Services Network", "cidrBlock": "all-xyz-services-in-oracle-services-network"},
		}
	case c.path == "shapes":
		for _, name := range s.shapes {
			found = append(found, describeShape(name))
		}
	case c.path == "images":
		name := cmp.Or(query.Get("displayName"), fmt.Sprint("Canonical-Ubuntu-24.04-day", s.imageDay))
		return []Resource{describeImage(fmt.Sprintf("ocid1.image.oc1..%.20s", spec.Digest([]byte(name+query.Get("shape")))))}
	case strings.HasPrefix(c.path, "images/"):
		return describeImage(strings.TrimPrefix(c.path, "images/"))
	default:
		return nil
	}
	return found
}

func describeImage(id string) Resource {
	return Resource{"id": id, "operatingSystem": "Canonical Ubuntu", "operatingSystemVersion": "24.04", "lifecycleState": "AVAILABLE"}
}

// describeShape goes by the name alone.
func describeShape(name string) Resource {
	shape, has := Resource{"shape": name}, func(part string) bool { return strings.Contains(strings.ToLower(name), part) }
	if has(".flex") {
		shape["isFlexible"], shape["ocpuOptions"] = true, Resource{"min": 1, "max": 94}
		shape["memoryOptions"] = Resource{"minInGBs": 1, "maxInGBs": 1049, "minPerOcpuInGBs": 1, "maxPerOcpuInGBs": 64}
	}
	if has(".gpu") {
		shape["gpus"] = 1
	}
	if has(".denseio") {
		shape["localDisks"] = 1
	}
	return shape
}
