// Package ocitest plays the parts of OCI that know who is calling: instance certificates, tokens, signatures and policies.
// It follows OCI's documentation, and has not been compared with OCI.
package ocitest

import (
	"regexp"
	"slices"
	"strings"
)

// Access is what one request needs.
type Access struct {
	// Verb is the weakest that has the permission, and Kind is the type of resource.
	Verb, Kind string
	// Variables holds those that apply to the request. A condition on any other is false.
	Variables map[string]string
}

var verbs = []string{"inspect", "read", "use", "manage"}

var families = map[string][]string{
	"instance-family":        {"instances", "volume-attachments", "instance-images"},
	"virtual-network-family": {"vnics", "vnic-attachments", "subnets", "security-lists", "network-security-groups"},
	"object-family":          {"objects", "buckets"},
	"volume-family":          {"volumes", "volume-attachments"},
}

var (
	statementPattern = regexp.MustCompile(`^Allow (?:dynamic-group id|service) (\S+) to (\w+) ([a-z-]+) in (?:tenancy|compartment id \S+)(?: where (.+))?$`)
	listPattern      = regexp.MustCompile(`(?i)^(any|all) \{(.+)\}$`)
	conditionPattern = regexp.MustCompile(`^([\w.-]+) = '([^']+)'$`)
)

// Allowed reports whether the statements allow an access to any of some subjects. It panics at one that it cannot read.
func Allowed(statements, subjects []string, a Access) bool {
	return slices.ContainsFunc(statements, func(statement string) bool {
		parts := statementPattern.FindStringSubmatch(statement)
		if parts == nil || !slices.Contains(verbs, parts[2]) {
			panic("this is no statement: " + statement)
		}
		return (parts[4] == "" || Holds(parts[4], a.Variables)) && slices.Contains(subjects, parts[1]) &&
			slices.Index(verbs, parts[2]) >= slices.Index(verbs, a.Verb) && (parts[3] == a.Kind || slices.Contains(families[parts[3]], a.Kind))
	})
}

// Holds evaluates a statement's condition or a dynamic group's rule. It panics at one that it cannot read.
func Holds(condition string, variables map[string]string) bool {
	if parts := conditionPattern.FindStringSubmatch(condition); parts != nil {
		value, applies := variables[parts[1]]
		prefix, open := strings.CutSuffix(strings.ToLower(parts[2]), "*")
		return applies && (strings.ToLower(value) == prefix || open && strings.HasPrefix(strings.ToLower(value), prefix))
	}
	parts := listPattern.FindStringSubmatch(condition)
	if parts == nil {
		panic("this is no condition: " + condition)
	}
	var results []bool
	depth, start := 0, 0
	for i, r := range parts[2] + "," {
		depth += map[rune]int{'{': 1, '}': -1}[r]
		if r == ',' && depth == 0 {
			results, start = append(results, Holds(strings.TrimSpace(parts[2][start:i]), variables)), i+1
		}
	}
	if strings.EqualFold(parts[1], "any") {
		return slices.Contains(results, true)
	}
	return !slices.Contains(results, false)
}

// Object returns the access to an object that needs a permission, such as OBJECT_READ. A listing has no name.
func Object(permission, bucket, name string) Access {
	a := Access{
		Verb: map[string]string{"OBJECT_INSPECT": "inspect", "OBJECT_READ": "read", "OBJECT_OVERWRITE": "use", "OBJECT_CREATE": "manage", "OBJECT_DELETE": "manage"}[permission],
		Kind: "objects", Variables: map[string]string{"request.permission": permission, "target.bucket.name": bucket},
	}
	if name != "" {
		a.Variables["target.object.name"] = name
	}
	return a
}
