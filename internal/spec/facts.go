package spec

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"golang.org/x/mod/semver"
)

// Facts are the parts of a cluster's config that limit what it may be changed to.
type Facts struct {
	// Fixed holds, by config key, the values that cannot change.
	Fixed map[string]Fixed `json:"fixed"`
	// Versions holds, by config key, those that move forward one minor at a time.
	Versions map[string]string `json:"versions"`
	// Growing holds, by config key, the sizes of disks that cannot shrink.
	Growing map[string]int `json:"growing,omitempty"`
	// Signer and Trusted identify generations of the certificate authorities.
	Signer  string   `json:"signer"`
	Trusted []string `json:"trusted"`
	// Machines names the single machines.
	Machines []string `json:"machines"`
}

// Fixed is a value that cannot change, and the reason.
type Fixed struct {
	Value string `json:"value"`
	Why   string `json:"why"`
}

type refusals []error

func (r *refusals) add(key, value, format string, args ...any) {
	if !strings.Contains(key, ":") { // a cloud's provider has keys too
		key = "slipway:" + key
	}
	*r = append(*r, fmt.Errorf("%s is %s: %s", key, cmp.Or(value, "not set"), fmt.Sprintf(format, args...)))
}

// AllowFixed returns an error if next changes what cannot change.
func (f Facts) AllowFixed(next Facts) error {
	var problems refusals
	for _, key := range slices.Sorted(maps.Keys(f.Fixed)) {
		if now, ok := next.Fixed[key]; ok && now.Value != f.Fixed[key].Value {
			problems.add(key, now.Value, "it was %s and cannot change, because %s; set it back, or build a new stack",
				cmp.Or(f.Fixed[key].Value, "not set"), now.Why)
		}
	}
	return errors.Join(problems...)
}

// AllowGrowth returns an error if next shrinks a disk. Only the facts of an update that finished count,
// so that a size which the cloud had no room for can be taken back.
func (f *Facts) AllowGrowth(next Facts) error {
	if f == nil {
		return nil
	}
	var problems refusals
	for _, key := range slices.Sorted(maps.Keys(f.Growing)) {
		if now, ok := next.Growing[key]; ok && now < f.Growing[key] {
			problems.add(key, fmt.Sprint(now), "the disks have %d GiB and cannot shrink; set it back", f.Growing[key])
		}
	}
	return errors.Join(problems...)
}

// AllowStep returns an error if next is too far from a cluster that may be running f.
func (f Facts) AllowStep(next Facts) error {
	var problems refusals
	for _, key := range slices.Sorted(maps.Keys(f.Versions)) {
		from, to := f.Versions[key], next.Versions[key]
		if step := Minor(to) - Minor(from); step < 0 {
			problems.add(key, to, "the cluster has been given %s and cannot go back a minor version; restore a snapshot into a new stack instead", from)
		} else if step > 1 {
			problems.add(key, to, "machines may still run %s, and a minor version cannot be skipped; finish an update to the next one first", from)
		}
	}
	if !slices.Contains(f.Trusted, next.Signer) || !slices.Contains(next.Trusted, f.Signer) {
		problems.add("pki.generation", next.Signer, "machines may still sign with %s and trust only %s; "+
			"go through pki.rotation: prepare, then switch, then none, and let each update finish",
			f.Signer, strings.Join(f.Trusted, " and "))
	}
	return errors.Join(problems...)
}

// Minor orders versions by their major and minor numbers: consecutive minors differ by one.
func Minor(version string) int {
	var major, minor int
	_, _ = fmt.Sscanf(semver.MajorMinor("v"+strings.TrimPrefix(version, "v")), "v%d.%d", &major, &minor) // zero if it is no version
	return major*1000 + minor
}
