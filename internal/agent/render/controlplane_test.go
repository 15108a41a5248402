package render

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/slipway/slipway/internal/spec"
)

func TestTokensOfBothIssuersAreAcceptedForOneAudience(t *testing.T) {
	const own, audience, issuer = "https://kubernetes.default.svc.d", "--api-audiences=https://kubernetes.default.svc.d ", "--service-account-issuer="
	for _, c := range []struct {
		cloud      spec.Cloud
		flag, want string
	}{
		{spec.Cloud{}, "", issuer + own},
		{spec.Cloud{Issuer: "cloud"}, "", audience + issuer + own + " " + issuer + "cloud"},
		{spec.Cloud{Issuer: "cloud", Issuing: true}, "", audience + issuer + "cloud " + issuer + own},
		{spec.Cloud{Issuer: "cloud"}, "mine", issuer + "mine"},
	} {
		flags := map[string]string{}
		if c.flag != "" {
			flags["service-account-issuer"] = c.flag
		}
		m := Machine{Node: &spec.Node{Cloud: c.cloud, Network: spec.Network{Domain: "d"}, Etcd: &spec.Etcd{}, ControlPlane: &spec.ControlPlane{APIServerFlags: flags}}}
		got := slices.DeleteFunc(m.APIServer(nil).Command, func(word string) bool {
			return !strings.HasPrefix(word, issuer) && !strings.HasPrefix(word, "--api-aud")
		})
		if fmt.Sprint(got) != "["+c.want+"]" {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}
