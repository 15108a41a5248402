package oci

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/slipway/slipway/components"
	"github.com/slipway/slipway/components/oci/sdk/core"
)

// shape is one that the compartment may use, and where.
type shape struct {
	core.GetShapesShape
	zones []string
}

// standardShape is that of the named sizes.
const standardShape = "VM.Standard.E5.Flex"

var sizes = map[string]struct{ cpus, memoryGiB int }{"small": {2, 4}, "medium": {2, 8}, "large": {4, 16}}

// diskTypes holds the performance units per GiB of each type of boot volume.
var diskTypes = map[string]string{"balanced": "10", "higher": "20"}

func shapeName(s components.Shape) string {
	if _, named := sizes[s.Size]; named {
		return standardShape
	}
	return s.Size
}

func (c *Cloud) shapeOf(s components.Shape) *shape { return c.shapes[strings.ToLower(shapeName(s))] }

// Architecture implements components.Cloud.
func (c *Cloud) Architecture(s components.Shape) string {
	found := c.shapeOf(s)
	// An A10 or A100 is a GPU on an x86 machine.
	if strings.Contains(found.Name, ".Standard.A") || strings.Contains(found.ProcessorDescription, "Grace") {
		return "arm64"
	}
	return "amd64"
}

// hardware is what a group's instances are made of.
type hardware struct {
	*shape
	// ocpus and memoryGiB are zero unless the shape is flexible.
	ocpus, memoryGiB int
	diskGiB          int
	diskUnits        string
}

// nvmes returns the number of local disks to ask for, which only a flexible shape that has any takes.
func (h hardware) nvmes() int {
	if h.LocalDisks == 0 {
		return 0
	}
	return h.ocpus / 8
}

// planHardware reports whether the group's shape exists.
func (c *Cloud) planHardware(g *group, given components.Shape, p *components.Problems) bool {
	h := hardware{shape: c.shapeOf(given), diskGiB: cmp.Or(given.DiskGiB, leastVolumeGiB), diskUnits: diskTypes[strings.ToLower(cmp.Or(given.DiskType, "balanced"))]}
	if h.diskGiB < leastVolumeGiB {
		p.Add(g.key+".diskGiB", h.diskGiB, "a boot volume has %d or more", leastVolumeGiB)
	}
	if h.diskUnits == "" {
		p.Add(g.key+".diskType", given.DiskType, "use balanced or higher")
	}
	if given.DiskIOPS != 0 {
		p.Add(g.key+".diskIops", given.DiskIOPS, "on OCI that follows from diskGiB and diskType; remove it")
	}
	if h.shape == nil {
		p.Add(g.key+".size", given.Size, "the compartment has no %s in %s; name a shape that oci compute shape list shows", shapeName(given), c.region)
		return false
	}
	for _, zone := range g.zones {
		if !slices.Contains(h.zones, zone) {
			p.Add(g.key+".size", given.Size, "%s has no %s; set slipway:%s.zones to %v", zone, h.Name, g.ownKey, slices.Compact(slices.Clone(h.zones)))
		}
	}
	if strings.HasPrefix(h.Name, "BM.") && (g.holdsEtcd || g.VolumeGiB > 0) {
		p.Add(g.key+".size", given.Size, "these machines have a paravirtualized block volume, which bare metal cannot take; use a VM shape")
	}
	if h.IsFlexible && len(h.OcpuOptions) > 0 && len(h.MemoryOptions) > 0 {
		h.resize(g.key, given, p)
	} else if given.CPUs != 0 || given.MemoryGiB != 0 {
		p.Add(g.key+".size", given.Size, "its size is fixed; remove cpus and memoryGiB, or use a flexible shape")
	}
	g.hardware = h
	return true
}

func (h *hardware) resize(key string, given components.Shape, p *components.Problems) {
	perOCPU, cores, memory := 2, h.OcpuOptions[0], h.MemoryOptions[0]
	if strings.Contains(h.Name, ".A1.") {
		perOCPU = 1
	}
	cpus := cmp.Or(given.CPUs, sizes[given.Size].cpus, max(2, int(cores.Min)*perOCPU))
	h.ocpus = cpus / perOCPU
	ocpus := float64(h.ocpus)
	if cpus%perOCPU != 0 || ocpus < cores.Min || ocpus > cores.Max {
		p.Add(key+".cpus", cpus, "%s takes %d to %d, in steps of %d", h.Name, int(cores.Min)*perOCPU, int(cores.Max)*perOCPU, perOCPU)
		return
	}
	least, most := int(math.Ceil(max(memory.MinInGbs, memory.MinPerOcpuInGbs*ocpus))), int(min(memory.MaxInGbs, memory.MaxPerOcpuInGbs*ocpus))
	usual := min(max(cmp.Or(sizes[given.Size].memoryGiB, 4*cpus), least), most)
	if h.memoryGiB = cmp.Or(given.MemoryGiB, usual); h.memoryGiB < least || h.memoryGiB > most {
		p.Add(key+".memoryGiB", h.memoryGiB, "%s with %d CPUs takes %d to %d", h.Name, cpus, least, most)
	}
}
