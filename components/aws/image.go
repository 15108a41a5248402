package aws

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/pulumi/pulumi-aws/sdk/v6/go/aws/ec2"
	"github.com/pulumi/pulumi-aws/sdk/v6/go/aws/s3"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/slipway/slipway/components"
	"github.com/slipway/slipway/internal/bind"
	"github.com/slipway/slipway/internal/settings"
	"github.com/slipway/slipway/internal/spec"
)

// canonical is the account that publishes Ubuntu, by partition.
var canonical = map[string]string{"aws": "099720109477", "aws-cn": "837727238323", "aws-us-gov": "513442679011"}

const ubuntu = "ubuntu/images/hvm-ssd-gp3/ubuntu-noble-24.04-*-server-*"

// imageQuery is an AMI's id, or the newest AMI of an owner whose name matches a pattern.
type imageQuery struct {
	id, owner, pattern string
	architecture       string
}

func (c *Cloud) imageQuery(shape components.Shape) imageQuery {
	q := imageQuery{architecture: strings.Replace(c.Architecture(shape), "amd64", "x86_64", 1)}
	switch image := cmp.Or(c.own.Images[shape.Image][c.region], shape.Image); {
	case image == "":
		q.owner, q.pattern = canonical[c.partition], ubuntu
	case strings.HasPrefix(image, "ami-"):
		q.id = image
	default:
		q.owner, q.pattern, _ = strings.Cut(image, "/")
	}
	return q
}

func (q imageQuery) find(ctx *pulumi.Context) (*ec2.LookupAmiResult, error) {
	args := &ec2.LookupAmiArgs{MostRecent: new(true), Filters: []ec2.GetAmiFilter{{Name: "architecture", Values: []string{q.architecture}}}}
	filter := ec2.GetAmiFilter{Name: "image-id", Values: []string{q.id}}
	if q.id == "" {
		args.Owners, filter = []string{q.owner}, ec2.GetAmiFilter{Name: "name", Values: []string{q.pattern}}
	}
	// An image that a cluster runs must still be found once its publisher has deprecated it.
	args.IncludeDeprecated, args.Filters = new(true), append(args.Filters, filter)
	return ec2.LookupAmi(ctx, args)
}

func (c *Cloud) findImage(ctx *pulumi.Context, key string, shape components.Shape, p *components.Problems) {
	q := c.imageQuery(shape)
	if q.id == "" && (q.owner == "" || q.pattern == "") {
		const forms = "use an AMI's id, <owner>/<name pattern>, or a name under slipway:aws.images that has an entry for %s"
		if shape.Image == "" {
			p.Say(key+".image", settings.Missing, "this partition has no default; "+forms, c.region)
		} else {
			p.Add(key+".image", shape.Image, forms, c.region)
		}
		return
	}
	if c.images[q] == nil {
		found, err := q.find(ctx)
		if err != nil {
			p.Add(key+".image", cmp.Or(shape.Image, ubuntu), "%s needs an %s image in %s (%s)", instanceType(shape), q.architecture, c.region, bind.Reason(err))
			return
		}
		c.images[q] = found
	}
	for _, device := range c.images[q].BlockDeviceMappings {
		if least, _ := strconv.Atoi(device.Ebs["volume_size"]); device.DeviceName == c.images[q].RootDeviceName && diskOf(shape).gib < least {
			p.Add(key+".diskGiB", diskOf(shape).gib, "the image needs %d", least)
		}
	}
}

// image returns the AMI that a group boots from. The first answer to a look-up is kept in the store under
// the query's name, so only a change of the query changes machines. Ignoring changes of a machine's own
// image would not do: its replacement would get the old one too.
func (c *Cloud) image(ctx *pulumi.Context, name string, args *components.GroupArgs, opts []pulumi.ResourceOption) (pulumi.StringInput, error) {
	q := c.imageQuery(args.Shape)
	query := spec.Digest([]byte(strings.Join([]string{q.id, q.owner, q.pattern, q.architecture}, " ")))[:8]
	var id pulumi.StringInput = pulumi.String(c.images[q].Id)
	if q.id == "" {
		kept, err := s3.NewBucketObjectv2(ctx, name+"-image-"+query, &s3.BucketObjectv2Args{
			Bucket: c.bucket, Key: pulumi.Sprintf("images/%s/%s", args.Group, query), Content: id,
		}, bind.With(opts, pulumi.IgnoreChanges([]string{"content"}))...)
		if err != nil {
			return nil, err
		}
		id = kept.Content.Elem()
	}
	if !c.own.CopyImages {
		return id, nil
	}
	copied, err := c.CopyImage(ctx, name+"-image-"+query, string(args.Group)+"-"+query, id, pulumi.String(c.region), opts)
	if err != nil {
		return nil, err
	}
	return copied.ID(), nil
}

// CopyImage makes an encrypted copy of an AMI of any region of the partition.
func (c *Cloud) CopyImage(ctx *pulumi.Context, name, label string, id, region pulumi.StringInput, opts []pulumi.ResourceOption) (*ec2.AmiCopy, error) {
	return ec2.NewAmiCopy(ctx, name, &ec2.AmiCopyArgs{
		Name: c.uniqueName(c.settings.Name+"-"+label, ""), Description: pulumi.Sprintf("Encrypted copy of %s", id),
		SourceAmiId: id, SourceAmiRegion: region,
		Encrypted: pulumi.Bool(true), KmsKeyId: bind.Optional(c.own.KMSKey), Tags: c.tags(label),
	}, opts...)
}
