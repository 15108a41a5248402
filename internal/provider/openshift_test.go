package provider

import (
	"net"
	"slices"
	"testing"
)

// The variable alone, which a user's shell may hold, must not give a real stack the double.
func TestOnlyAnIsolatedRehearsalGetsTheDouble(t *testing.T) {
	links, err := net.Interfaces()
	if err != nil {
		t.Fatal(err)
	}
	connected := slices.ContainsFunc(links, func(l net.Interface) bool { return l.Flags&(net.FlagUp|net.FlagLoopback) == net.FlagUp })
	for value, want := range map[string]bool{"": false, "1": !connected} {
		t.Setenv("SLIPWAY_REHEARSAL", value)
		if s := (call{Server: &Server{}}).openshift("okd"); s.Rehearsal != want || (s.Installer[0] != "openshift-install") != want {
			t.Errorf("with SLIPWAY_REHEARSAL=%s the installer is %v", value, s.Installer)
		}
	}
}
