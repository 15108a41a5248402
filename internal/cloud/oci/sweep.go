package oci

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/oracle/oci-go-sdk/v65/common"
)

// balancer is a load balancer or a network load balancer.
type balancer struct {
	item
	SubnetID  string
	SubnetIDs []string

	address string
}

func (c client) balancers(ctx context.Context) (all []balancer, err error) {
	networkHost := common.Region(c.Region).EndpointForTemplate("networkloadbalancer", "https://network-load-balancer-api.{region}.oci.{secondLevelDomain}")
	for _, address := range []string{"https://" + c.Host("iaas") + "/20170115/loadBalancers", networkHost + "/20200501/networkLoadBalancers"} {
		found, err := list[balancer](ctx, c, address)
		if err != nil {
			return nil, err
		}
		for _, b := range found {
			if b.address = address + "/" + b.ID; !b.gone() && b.FreeformTags[ClusterTag] != c.Name {
				all = append(all, b)
			}
		}
	}
	return all, nil
}

// Sweep implements platform.Operator.
func (o *Operator) Sweep(ctx context.Context, _ string) (kept []string, err error) {
	left, err := o.deleteBalancers(ctx)
	if err != nil {
		return nil, err
	}
	subnets, err := list[item](ctx, o.client, o.core("subnets"))
	if err != nil {
		return nil, err
	}
	// A Service that names its own tags gets none of the cluster's, and so cannot be told from someone else's balancer.
	var blocking []string
	for _, b := range left {
		if slices.ContainsFunc(subnets, func(s item) bool {
			return s.FreeformTags[ClusterTag] == o.Name && (s.ID == b.SubnetID || slices.Contains(b.SubnetIDs, s.ID))
		}) {
			blocking = append(blocking, b.DisplayName+" ("+b.ID+")")
		}
	}
	if len(blocking) > 0 {
		return nil, fmt.Errorf("these load balancers stand in the cluster's subnets without its tag; delete them and destroy again: %s", strings.Join(blocking, ", "))
	}
	volumes, err := list[item](ctx, o.client, o.core("volumes"))
	for _, v := range volumes {
		if !v.gone() && v.FreeformTags[KubernetesTag] == o.Name {
			kept = append(kept, v.ID+" "+v.DisplayName)
		}
	}
	return kept, err
}

// deleteBalancers returns the others' once those that Kubernetes made for the cluster are gone.
func (o *Operator) deleteBalancers(ctx context.Context) ([]balancer, error) {
	for deadline := time.Now().Add(15 * time.Minute); ; {
		all, err := o.balancers(ctx)
		ours := slices.DeleteFunc(slices.Clone(all), func(b balancer) bool { return b.FreeformTags[KubernetesTag] != o.Name })
		if err != nil || len(ours) == 0 {
			return all, err
		}
		for _, b := range ours {
			if b.LifecycleState != "DELETING" {
				_, err = o.call(ctx, http.MethodDelete, b.address, nil, nil)
			}
			if status := refusalOf(err).status; err != nil && status != http.StatusConflict || time.Now().After(deadline) {
				return nil, fmt.Errorf("%s (%s), which Kubernetes made, is still there; delete it and destroy again: %w",
					b.DisplayName, b.ID, cmp.Or(err, context.DeadlineExceeded))
			}
		}
		if err := sleep(ctx, pause); err != nil {
			return nil, err
		}
	}
}
