package oci

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/slipway/slipway/components"
	"github.com/slipway/slipway/components/oci/sdk/core"
	"github.com/slipway/slipway/components/oci/sdk/objectstorage"
	"github.com/slipway/slipway/internal/bind"
	"github.com/slipway/slipway/internal/spec"
)

const defaultSystem, defaultRelease = "Canonical Ubuntu", "24.04"

// imageQuery is an image's OCID, or else the newest that fits a shape and has a name, or is the default system if that is empty.
type imageQuery struct{ id, name, shape string }

func (q imageQuery) find(ctx *pulumi.Context, compartment string) (core.GetImagesImage, error) {
	if q.id != "" {
		found, err := core.LookupImage(ctx, &core.LookupImageArgs{ImageId: q.id})
		return core.GetImagesImage{Id: q.id, OperatingSystem: found.OperatingSystem}, err
	}
	args := &core.GetImagesArgs{CompartmentId: compartment, Shape: &q.shape, State: new("AVAILABLE"), SortBy: new("TIMECREATED"), SortOrder: new("DESC")}
	if q.name == "" {
		args.OperatingSystem, args.OperatingSystemVersion = new(defaultSystem), new(defaultRelease)
	} else {
		args.DisplayName = &q.name
	}
	found, err := core.GetImages(ctx, args)
	if err != nil || len(found.Images) == 0 {
		return core.GetImagesImage{}, cmp.Or(err, errors.New("none matches"))
	}
	return found.Images[0], nil
}

func (c *Cloud) findImage(ctx *pulumi.Context, g *group, image string, p *components.Problems) {
	if g.query = (imageQuery{name: image, shape: g.hardware.Name}); strings.HasPrefix(image, "ocid1.") {
		g.query = imageQuery{id: image}
	}
	if c.images[g.query] != "" {
		return
	}
	found, err := g.query.find(ctx, c.own.CompartmentID)
	key, shown := g.key+".image", cmp.Or(image, defaultSystem+" "+defaultRelease)
	switch {
	case err != nil:
		p.Add(key, shown, "give the OCID or the name of an image for %s in %s (%s)", g.hardware.Name, c.region, bind.Reason(err))
	case slices.ContainsFunc([]string{"Oracle", "Windows", "CentOS"}, func(other string) bool { return strings.HasPrefix(found.OperatingSystem, other) }):
		p.Add(key, shown, "that is %s; use Ubuntu or Debian", found.OperatingSystem)
	default:
		c.images[g.query] = found.Id
	}
}

// image returns the one that a group boots from. The first answer to a look-up is kept in the store under
// the query's name, so only a change of the query changes machines.
func (c *Cloud) image(ctx *pulumi.Context, name string, g *group, opts []pulumi.ResourceOption) (pulumi.StringInput, error) {
	id := pulumi.String(c.images[g.query])
	if g.query.id != "" {
		return id, nil
	}
	query := spec.Digest([]byte(g.query.name + " " + g.query.shape))[:8]
	// The state holds only a hash of an object's content, but all of its metadata.
	kept, err := objectstorage.NewStorageObject(ctx, name+"-image-"+query, &objectstorage.StorageObjectArgs{
		Namespace: pulumi.String(c.bucket.Namespace), Bucket: pulumi.String(c.bucket.Name), Object: pulumi.String(fmt.Sprintf("images/%s/%s", g.name, query)),
		Content: pulumi.String("The image is in the metadata.\n"), Metadata: pulumi.StringMap{"image": id},
	}, bind.With(opts, pulumi.IgnoreChanges([]string{"metadata"}))...)
	if err != nil {
		return nil, err
	}
	return kept.Metadata.MapIndex(pulumi.String("image")), nil
}
