package openshift

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net/http"
	"slices"
	"strings"

	core "k8s.io/api/core/v1"
	meta "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const (
	machineAPI  = "/apis/machine.openshift.io/v1beta1/namespaces/openshift-machine-api/"
	machineSets = machineAPI + "machinesets"
	// poolLabel marks the machine sets and machines that are the stack's.
	poolLabel = "slipway.io/pool"
)

type machineSet struct {
	meta.TypeMeta
	Metadata meta.ObjectMeta `json:"metadata"`
	Spec     struct {
		Replicas int                `json:"replicas"`
		Selector meta.LabelSelector `json:"selector"`
		Template struct {
			Metadata labelled `json:"metadata"`
			Spec     struct {
				Metadata     labelled     `json:"metadata"`
				Taints       []core.Taint `json:"taints,omitempty"`
				ProviderSpec struct {
					Value machine `json:"value"`
				} `json:"providerSpec"`
			} `json:"spec"`
		} `json:"template"`
	} `json:"spec"`
	Status struct {
		Replicas      int `json:"replicas"`
		ReadyReplicas int `json:"readyReplicas"`
	} `json:"status,omitzero"`
}

type labelled struct {
	Labels map[string]string `json:"labels,omitempty"`
}

// machine is an AWSMachineProviderConfig.
type machine struct {
	meta.TypeMeta
	AMI                    reference         `json:"ami"`
	InstanceType           string            `json:"instanceType"`
	IAMInstanceProfile     reference         `json:"iamInstanceProfile"`
	Subnet                 reference         `json:"subnet"`
	SecurityGroups         []reference       `json:"securityGroups"`
	PublicIP               bool              `json:"publicIp"`
	Placement              map[string]string `json:"placement"`
	UserDataSecret         reference         `json:"userDataSecret"`
	CredentialsSecret      reference         `json:"credentialsSecret"`
	MetadataServiceOptions map[string]string `json:"metadataServiceOptions"`
	SpotMarketOptions      *struct{}         `json:"spotMarketOptions,omitempty"`
	Tags                   []machineTag      `json:"tags"`
	BlockDevices           [1]struct {
		EBS disk `json:"ebs"`
	} `json:"blockDevices"`
}

type reference struct {
	ID   string `json:"id,omitempty"`
	ARN  string `json:"arn,omitempty"`
	Name string `json:"name,omitempty"`
}

type machineTag struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

type disk struct {
	Encrypted  bool      `json:"encrypted"`
	KMSKey     reference `json:"kmsKey,omitzero"`
	IOPS       int       `json:"iops,omitempty"`
	VolumeSize int       `json:"volumeSize"`
	VolumeType string    `json:"volumeType"`
}

// machineSets returns one for each pool and zone. They name everything by id, since the names that the installer's own go by change between releases.
func (c Configuration) machineSets() (sets []machineSet) {
	const label = "machine.openshift.io/cluster-api-"
	version := "machine.openshift.io/v1beta1"
	for _, poolName := range slices.Sorted(maps.Keys(c.Pools)) {
		pool, role := c.Pools[poolName], "worker"
		if pool.Infra() {
			role = "infra"
		}
		for i, zone := range c.Zones {
			// With the zone's whole name it could be too long for a label.
			name := c.InfraID + "-" + poolName + "-" + strings.TrimPrefix(zone, c.Region)
			set := machineSet{TypeMeta: meta.TypeMeta{APIVersion: version, Kind: "MachineSet"}}
			set.Metadata = meta.ObjectMeta{Name: name, Labels: map[string]string{label + "cluster": c.InfraID, poolLabel: poolName}}
			set.Spec.Replicas = (pool.Count + len(c.Zones) - 1 - i) / len(c.Zones)
			set.Spec.Selector.MatchLabels = map[string]string{label + "cluster": c.InfraID, label + "machineset": name}
			template := &set.Spec.Template
			template.Metadata.Labels = map[string]string{label + "machine-role": role, label + "machine-type": role, poolLabel: poolName}
			maps.Copy(template.Metadata.Labels, set.Spec.Selector.MatchLabels)
			template.Spec.Metadata.Labels, template.Spec.Taints, template.Spec.ProviderSpec.Value = pool.Labels, pool.Taints, c.machine(pool, i)
			template.Spec.ProviderSpec.Value.TypeMeta = meta.TypeMeta{APIVersion: version, Kind: "AWSMachineProviderConfig"}
			sets = append(sets, set)
		}
	}
	return sets
}

// Infra reports whether the routers, the registry and monitoring run on the pool.
func (p Pool) Infra() bool {
	_, labelled := p.Labels[InfraRole]
	return labelled && p.Count > 0
}

func (c Configuration) machine(pool Pool, zone int) machine {
	m := machine{
		AMI: reference{ID: c.Image}, InstanceType: pool.Type, IAMInstanceProfile: reference{ID: c.Profile}, Subnet: reference{ID: c.Subnets[zone]},
		Placement:      map[string]string{"region": c.Region, "availabilityZone": c.Zones[zone]},
		UserDataSecret: reference{Name: "worker-user-data"}, CredentialsSecret: reference{Name: "aws-cloud-credentials"},
		MetadataServiceOptions: map[string]string{"authentication": "Required"},
		Tags:                   []machineTag{{"kubernetes.io/cluster/" + c.InfraID, "owned"}},
	}
	m.BlockDevices[0].EBS = disk{Encrypted: true, KMSKey: reference{ARN: pool.KMSKey}, IOPS: pool.IOPS, VolumeSize: pool.DiskGiB, VolumeType: pool.DiskType}
	for _, id := range c.Groups {
		m.SecurityGroups = append(m.SecurityGroups, reference{ID: id})
	}
	for _, key := range slices.Sorted(maps.Keys(c.Tags)) {
		m.Tags = append(m.Tags, machineTag{key, c.Tags[key]})
	}
	if pool.Spot {
		m.SpotMarketOptions = &struct{}{}
	}
	return m
}

// scale makes the machine sets that are missing, and sizes the others. It changes no template, so the cluster may keep their images current.
func (a api) scale(ctx context.Context, sets []machineSet) error {
	for _, set := range sets {
		size := setting{machineSets + "/" + set.Metadata.Name, "replicas", fmt.Sprintf(`{"spec": {"replicas": %d}}`, set.Spec.Replicas)}
		err := a.apply(ctx, size)
		if errors.Is(err, fs.ErrNotExist) {
			if err = a.send(ctx, http.MethodPost, machineSets, encode(set), nil); err == nil {
				err = a.apply(ctx, size)
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// owned returns the cluster's machine sets that are the stack's, as it still wants them or not.
func (a api) owned(ctx context.Context, sets []machineSet) (wanted, others []machineSet, err error) {
	var list struct{ Items []machineSet }
	err = a.get(ctx, machineSets+"?labelSelector="+poolLabel, &list)
	for _, found := range list.Items {
		if slices.ContainsFunc(sets, func(set machineSet) bool { return set.Metadata.Name == found.Metadata.Name }) {
			wanted = append(wanted, found)
		} else {
			others = append(others, found)
		}
	}
	return wanted, others, err
}

// staffed fails until every machine set has its machines, as ready nodes.
func (a api) staffed(ctx context.Context, sets []machineSet) error {
	wanted, _, err := a.owned(ctx, sets)
	for _, set := range wanted {
		if set.Status.ReadyReplicas >= set.Spec.Replicas {
			continue
		}
		var list struct {
			Items []struct {
				Metadata meta.ObjectMeta
				Status   struct{ Phase, ErrorMessage string }
			}
		}
		err = errors.Join(err, a.get(ctx, machineAPI+"machines?labelSelector=machine.openshift.io/cluster-api-machineset%3D"+set.Metadata.Name, &list),
			fmt.Errorf("machine set %s has %d of %d nodes ready", set.Metadata.Name, set.Status.ReadyReplicas, set.Spec.Replicas))
		for _, m := range list.Items {
			if m.Status.Phase == "Failed" {
				return hopeless{fmt.Errorf("machine %s has failed: %s; remove its pool, or mend the cause and run oc -n openshift-machine-api delete machine %[1]s",
					m.Metadata.Name, m.Status.ErrorMessage)}
			}
		}
	}
	return err
}

// prune deletes the machine sets of pools that are gone. The Machine API drains their nodes.
func (a api) prune(ctx context.Context, sets []machineSet) error {
	_, others, err := a.owned(ctx, sets)
	for _, set := range others {
		err = errors.Join(err, a.send(ctx, http.MethodDelete, machineSets+"/"+set.Metadata.Name, "", nil))
	}
	return err
}
