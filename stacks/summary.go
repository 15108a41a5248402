package stacks

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/slipway/slipway/components"
	"github.com/slipway/slipway/internal/firewall"
	"github.com/slipway/slipway/internal/spec"
)

// summary describes a cluster in Markdown. It takes only the plan, so a preview knows all of it.
func summary(plan *components.Plan, flows []components.Flow) string {
	return summaryOf("Kubernetes "+string(plan.Settings.Kubernetes.Version), plan, flows)
}

func summaryOf(system string, plan *components.Plan, flows []components.Flow) string {
	s, groups := plan.Settings, groupsOf(plan)
	return fmt.Sprintf("## %s\n\n%s on %s, with a %s API.\n\n### Machines\n\n%s\n### Open ports\n\n%s\n```mermaid\n%s```\n",
		s.Name, system, plan.Cloud.Traits().Name, s.API.Access, machineTable(plan, groups), portTable(flows), diagram(s, groups))
}

type group struct {
	name  components.Group
	shape components.Shape
	// count is a range for a pool that an autoscaler sizes.
	count string
	edge  bool
}

func groupsOf(plan *components.Plan) (groups []group) {
	s := plan.Settings
	if s.Etcd.Dedicated() {
		groups = append(groups, group{name: spec.EtcdGroup, shape: s.Etcd.Shape, count: fmt.Sprint(*s.Etcd.Count)})
	}
	groups = append(groups, group{name: spec.ControlPlaneGroup, shape: s.ControlPlane.Shape, count: fmt.Sprint(*s.ControlPlane.Count)})
	for _, name := range slices.Sorted(maps.Keys(s.NodePools)) {
		pool := s.NodePools[name]
		groups = append(groups, group{components.Group(name), pool.Shape, span(*pool.Min, *pool.Max), pool.Edge})
	}
	return groups
}

func span(first, last int) string {
	if first == last {
		return fmt.Sprint(first)
	}
	return fmt.Sprintf("%d to %d", first, last)
}

// table writes each row once.
func table(heading []string, rows [][]string) string {
	lines := []string{"| " + strings.Join(heading, " | ") + " |", strings.Repeat("|---", len(heading)) + "|"}
	for _, row := range rows {
		if line := "| " + strings.Join(row, " | ") + " |"; !slices.Contains(lines, line) {
			lines = append(lines, line)
		}
	}
	return strings.Join(lines, "\n") + "\n"
}

func machineTable(plan *components.Plan, groups []group) string {
	var zones []string
	for _, subnet := range plan.Subnets {
		if subnet.Zone != "" && !slices.Contains(zones, subnet.Zone) {
			zones = append(zones, subnet.Zone)
		}
	}
	var rows [][]string
	for _, g := range groups {
		size := g.shape.Size
		if g.shape.CPUs > 0 {
			size += fmt.Sprintf(", %d CPUs", g.shape.CPUs)
		}
		if g.shape.MemoryGiB > 0 {
			size += fmt.Sprintf(", %d GiB", g.shape.MemoryGiB)
		}
		row, machines := []string{string(g.name), g.count, size}, plan.Machines[g.name]
		for _, zone := range zones {
			var names []string
			for _, m := range machines {
				if m.Zone == zone {
					names = append(names, m.Name)
				}
			}
			if machines == nil {
				names = []string{"as the cloud spreads them"}
			}
			row = append(row, strings.Join(names, ", "))
		}
		rows = append(rows, row)
	}
	return table(append([]string{"Group", "Machines", "Size"}, zones...), rows)
}

// portTable lists what is open to address ranges before what is open between the cluster's own groups.
func portTable(flows []components.Flow) string {
	var outside, inside [][]string
	for _, f := range flows {
		ports := string(f.Protocol)
		if f.Protocol == firewall.TCP || f.Protocol == firewall.UDP {
			ports += " " + span(f.FirstPort, f.LastPort)
		}
		if row := []string{cmp.Or(string(f.From), f.Range.String()), string(f.To), ports, f.Why}; f.Range.IsValid() {
			outside = append(outside, row)
		} else {
			inside = append(inside, row)
		}
	}
	return table([]string{"From", "To", "Ports", "For"}, append(outside, inside...))
}

// diagram numbers its boxes, since a pool may be named as one of Mermaid's keywords.
func diagram(s *components.Settings, groups []group) string {
	text := fmt.Sprintf("flowchart LR\n  people([People]) -- %d --> api[\"%s API\"] --> control\n", s.API.Port, s.API.Access)
	for i, g := range groups {
		label := fmt.Sprintf("%q", fmt.Sprintf("%s: %s", g.name, g.count))
		switch g.name {
		case spec.EtcdGroup:
			text += "  control --> etcd[(" + label + ")]\n"
		case spec.ControlPlaneGroup:
			text += "  control[" + label + "]\n"
		default:
			text += fmt.Sprintf("  pool%d[%s] --> control\n", i, label)
		}
		if g.edge {
			text += fmt.Sprintf("  world([Anyone]) -- 80, 443 --> pool%d\n", i)
		}
	}
	return text
}
