package openshift

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/slipway/slipway/internal/spec"
)

// fixed returns, by config key, what cannot change once the installer has run.
func (plan *Plan) fixed() map[string]spec.Fixed {
	const installed = "the installer has built it into the cluster"
	s, own, fixed := plan.Settings, plan.own, plan.Fixed()
	digest := func(text string) string {
		if text == "" {
			return ""
		}
		return "a text with the digest " + spec.Digest([]byte(text))[:8]
	}
	sshKey := ""
	if s.SSH != nil {
		sshKey = cmp.Or(digest(s.SSH.PublicKey), "generated")
	}
	for key, value := range map[string]any{
		"name": s.Name, "dns.name": s.DNS.Name, "dns.publicZone": s.DNS.PublicZone, "api.access": s.API.Access, "tags": s.Tags, "ssh.publicKey": sshKey,
		"aws.kmsKey": plan.base.Own.KMSKey, "aws.mirror": plan.ecr, "openshift.image": own.Image,
	} {
		fixed[key] = spec.Fixed{Value: fmt.Sprint(value), Why: installed}
	}
	for key, value := range map[string]any{
		"pullSecret": digest(own.PullSecret), "mirrors": own.Mirrors, "trustBundle": digest(own.TrustBundle), "proxy": digest(own.Proxy), "noProxy": own.NoProxy,
	} {
		fixed["openshift."+key] = spec.Fixed{Value: fmt.Sprint(value), Why: installed + ", where oc can change it"}
	}
	for key, shape := range s.Shapes() {
		h, why := plan.base.Hardware(shape), "all masters would change at once"
		values := map[string]any{"size": h.Type, "diskGiB": h.DiskGiB, "diskType": h.DiskType, "diskIops": h.IOPS}
		if name, isPool := strings.CutPrefix(key, "nodePools."); isPool {
			why = "a machine set changes no machine that it has made (add a pool of another name, and remove this one)"
			values["spot"], values["labels"], values["taints"] = plan.pools[name].Spot, plan.pools[name].Labels, s.NodePools[name].ParsedTaints()
		}
		for name, value := range values {
			fixed[key+"."+name] = spec.Fixed{Value: fmt.Sprint(value), Why: why}
		}
	}
	return fixed
}
