package aws

import (
	"context"
	"net/url"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials/ec2rolecreds"
	"github.com/aws/aws-sdk-go-v2/feature/ec2/imds"

	"github.com/slipway/slipway/internal/platform"
	"github.com/slipway/slipway/internal/spec"
	"github.com/slipway/slipway/internal/store"
	"github.com/slipway/slipway/internal/volume"
)

type machine struct {
	s3Store
	boot     spec.Boot
	metadata *imds.Client
	volume   volume.Etcd
}

// Connect returns AWS as the instance that this runs on sees it. It calls nothing yet.
func Connect(storeURL *url.URL, boot spec.Boot) (platform.Machine, error) {
	bucket, err := ParseBucket(storeURL)
	if err != nil {
		return nil, err
	}
	metadata := imds.New(imds.Options{EnableFallback: sdk.FalseTernary})
	role := ec2rolecreds.New(func(o *ec2rolecreds.Options) { o.Client = metadata })
	// The metadata service has new credentials five minutes before the old ones expire.
	c, err := newClient(bucket.Region, sdk.Config{Credentials: sdk.NewCredentialsCache(role, renewEarly)})
	return &machine{s3Store: s3Store{c, bucket.Name}, boot: boot, metadata: metadata}, err
}

func (m *machine) Store() store.Store { return m.s3Store }

func (m *machine) Self(ctx context.Context) (spec.Machine, error) {
	document, err := m.metadata.GetInstanceIdentityDocument(ctx, nil)
	if err != nil {
		return spec.Machine{}, err
	}
	var me caller
	if err := m.call(ctx, stsAPI, "GetCallerIdentity", nil, &me); err != nil {
		return spec.Machine{}, err
	}
	self := machineOf(instance{ID: document.InstanceID, Address: document.PrivateIP, Zone: document.AvailabilityZone}, m.boot.Group, m.boot.Name)
	self.Principal = me.UserID
	return self, nil
}

// instances lists the cluster's instances that exist, or those of them with these ids.
func (m *machine) instances(ctx context.Context, ids ...string) ([]instance, error) {
	f := filters{"tag:" + ClusterTag: {m.bucket}, "instance-state-name": {"pending", "running", "stopping", "stopped"}}
	if len(ids) > 0 {
		f["instance-id"] = ids
	}
	found, err := m.describe(ctx, "DescribeInstances", f)
	return found.Instances, err
}

func (m *machine) Machines(ctx context.Context) ([]spec.Machine, error) {
	instances, err := m.instances(ctx)
	if err != nil {
		return nil, err
	}
	held, err := m.held(ctx)
	if err != nil {
		return nil, err
	}
	machines := make([]spec.Machine, len(instances))
	for i, instance := range instances {
		machines[i] = instance.machine()
		machines[i].Joining, machines[i].Leaving = held[instance.ID].hook == JoinHook, held[instance.ID].hook == DrainHook
	}
	return machines, nil
}

// hold is a scaling group's hook at work on an instance.
type hold struct{ group, hook string }

var hookOfState = map[string]string{"Pending:Wait": JoinHook, "Terminating:Wait": DrainHook}

// held returns the holds by instance.
func (m *machine) held(ctx context.Context) (map[string]hold, error) {
	held := map[string]hold{}
	p := params{"Filters.member.1.Name": "tag:" + ClusterTag, "Filters.member.1.Values.member.1": m.bucket, "MaxRecords": "100"}
	for {
		var page struct {
			Next   string `xml:"DescribeAutoScalingGroupsResult>NextToken"`
			Groups []struct {
				Name      string `xml:"AutoScalingGroupName"`
				Instances []struct {
					ID    string `xml:"InstanceId"`
					State string `xml:"LifecycleState"`
				} `xml:"Instances>member"`
			} `xml:"DescribeAutoScalingGroupsResult>AutoScalingGroups>member"`
		}
		if err := m.call(ctx, autoscalingAPI, "DescribeAutoScalingGroups", p, &page); err != nil {
			return nil, err
		}
		for _, group := range page.Groups {
			for _, i := range group.Instances {
				held[i.ID] = hold{group.Name, hookOfState[i.State]}
			}
		}
		if p["NextToken"] = page.Next; page.Next == "" {
			return held, nil
		}
	}
}

func (m *machine) Release(ctx context.Context, done spec.Machine) error {
	held, err := m.held(ctx)
	// A machine that was joining may be leaving by now, and is not drained yet.
	h := held[done.ID]
	if err != nil || h.hook == "" || done.Leaving != (h.hook == DrainHook) {
		return err
	}
	return m.call(ctx, autoscalingAPI, "CompleteLifecycleAction",
		params{"AutoScalingGroupName": h.group, "InstanceId": done.ID, "LifecycleHookName": h.hook, "LifecycleActionResult": "CONTINUE"}, nil)
}
