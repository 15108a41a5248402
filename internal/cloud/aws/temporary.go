package aws

import (
	"context"
	"crypto/rand"
	"encoding/base64"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"
)

// Temporary is a machine that one operation makes and removes, so that no state holds it. It has the name
// of the operator's bucket, which holds what it boots from and lasts as long.
type Temporary struct {
	Hardware
	Image      string            `json:"image"`
	RootDevice string            `json:"rootDevice"`
	Subnet     string            `json:"subnet"`
	Address    string            `json:"address"`
	Profile    string            `json:"profile"`
	Groups     []string          `json:"groups"`
	Tags       map[string]string `json:"tags"`
	// TargetGroups are the ARNs of those that its address is in.
	TargetGroups []string `json:"targetGroups"`
}

// Hardware is a machine's type and its system disk, which is encrypted. IOPS and KMSKey are optional.
type Hardware struct {
	Type     string `json:"type"`
	DiskType string `json:"diskType"`
	DiskGiB  int    `json:"diskGiB"`
	IOPS     int    `json:"iops,omitempty"`
	KMSKey   string `json:"kmsKey,omitempty"`
}

const offered = "config"

// Offer makes the bucket if need be, puts the content there, and returns a URL that serves it for an hour.
// A new bucket is private and encrypted.
func (o *Operator) Offer(ctx context.Context, content, kmsKey string) (string, error) {
	where := ""
	if o.region != "us-east-1" { // which refuses to be named
		where = "<CreateBucketConfiguration><LocationConstraint>" + o.region + "</LocationConstraint></CreateBucketConfiguration>"
	}
	if err := o.write(ctx, http.MethodPut, "", nil, strings.NewReader(where)); err != nil && codeOf(err) != "BucketAlreadyOwnedByYou" {
		return "", err
	}
	var header http.Header
	if kmsKey != "" {
		header = http.Header{"X-Amz-Server-Side-Encryption": {"aws:kms"}, "X-Amz-Server-Side-Encryption-Aws-Kms-Key-Id": {kmsKey}}
	}
	if err := o.write(ctx, http.MethodPut, offered, header, strings.NewReader(content)); err != nil {
		return "", err
	}
	address := o.address(o.bucket + ".s3")
	if o.endpoint != "" {
		address += "/" + o.bucket
	}
	get, err := http.NewRequestWithContext(ctx, http.MethodGet, address+"/"+offered+"?X-Amz-Expires=3600", nil)
	if err != nil {
		return "", err
	}
	keys, err := o.credentials.Retrieve(ctx)
	if err != nil {
		return "", err
	}
	signed, _, err := v4.NewSigner().PresignHTTP(ctx, keys, get, "UNSIGNED-PAYLOAD", "s3", o.region, time.Now())
	return signed, err
}

func (o *Operator) temporaries(ctx context.Context, states ...string) ([]instance, error) {
	found, err := o.describe(ctx, "DescribeInstances",
		filters{"tag:" + MachineTag: {o.bucket}, "instance-state-name": append(states, "pending", "running", "stopping", "stopped")})
	return found.Instances, err
}

// Launch starts the machine, or finds the one that an earlier operation left, and returns its id.
func (o *Operator) Launch(ctx context.Context, t Temporary, userData string) (string, error) {
	found, err := o.temporaries(ctx)
	if err == nil && len(found) == 0 {
		var made struct {
			Instances []instance `xml:"instancesSet>item"`
		}
		err = o.call(ctx, ec2API, "RunInstances", t.params(o.bucket, userData), &made)
		found = made.Instances
	}
	if err != nil {
		return "", err
	}
	return found[0].ID, o.changeTargets(ctx, "RegisterTargets", t)
}

func (t Temporary) params(name, userData string) params {
	const disk = "BlockDeviceMapping.1.Ebs."
	p := params{
		"ClientToken": rand.Text(), "MinCount": "1", "MaxCount": "1", "ImageId": t.Image, "InstanceType": t.Type,
		"IamInstanceProfile.Name": t.Profile, "UserData": base64.StdEncoding.EncodeToString([]byte(userData)),
		"MetadataOptions.HttpTokens": "required", "NetworkInterface.1.DeviceIndex": "0", "NetworkInterface.1.SubnetId": t.Subnet,
		"NetworkInterface.1.PrivateIpAddress": t.Address, "NetworkInterface.1.AssociatePublicIpAddress": "false",
		"BlockDeviceMapping.1.DeviceName": t.RootDevice, disk + "VolumeType": t.DiskType, disk + "VolumeSize": fmt.Sprint(t.DiskGiB),
		disk + "Encrypted": "true", disk + "DeleteOnTermination": "true",
	}
	if t.IOPS > 0 {
		p[disk+"Iops"] = fmt.Sprint(t.IOPS)
	}
	if t.KMSKey != "" {
		p[disk+"KmsKeyId"] = t.KMSKey
	}
	for i, group := range t.Groups {
		p[fmt.Sprint("NetworkInterface.1.SecurityGroupId.", i+1)] = group
	}
	tags := map[string]string{MachineTag: name}
	maps.Copy(tags, t.Tags)
	for i, kind := range []string{"instance", "volume"} {
		prefix := fmt.Sprint("TagSpecification.", i+1)
		p[prefix+".ResourceType"] = kind
		for j, key := range slices.Sorted(maps.Keys(tags)) {
			p[fmt.Sprintf("%s.Tag.%d.Key", prefix, j+1)], p[fmt.Sprintf("%s.Tag.%d.Value", prefix, j+1)] = key, tags[key]
		}
	}
	return p
}

func (o *Operator) changeTargets(ctx context.Context, action string, t Temporary) error {
	for _, group := range t.TargetGroups {
		err := o.call(ctx, balancerAPI, action, params{"TargetGroupArn": group, "Targets.member.1.Id": t.Address}, nil)
		if err != nil && (action != "DeregisterTargets" || codeOf(err) != "InvalidTarget") {
			return err
		}
	}
	return nil
}

// Withdraw removes whatever is left of the bucket and the machine, and waits until the machine has ended.
func (o *Operator) Withdraw(ctx context.Context, t Temporary) error {
	for _, key := range []string{offered, ""} {
		if err := o.Delete(ctx, key); err != nil && codeOf(err) != "NoSuchBucket" {
			return err
		}
	}
	if err := o.changeTargets(ctx, "DeregisterTargets", t); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, 20*time.Minute)
	defer cancel()
	for delay := time.Duration(0); ; delay = 5 * time.Second {
		found, err := o.temporaries(ctx, "shutting-down")
		if err != nil || len(found) == 0 {
			return err
		}
		if err := o.call(ctx, ec2API, "TerminateInstances", params{"InstanceId.1": found[0].ID}, nil); err != nil {
			return err
		}
		if err := sleep(ctx, delay); err != nil {
			return fmt.Errorf("%s has not ended: %w", found[0].ID, err)
		}
	}
}
