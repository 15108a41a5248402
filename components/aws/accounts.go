package aws

import (
	_ "embed" // for the admission policy
	"encoding/json"
	"fmt"
	"regexp"
	"strings"

	"github.com/pulumi/pulumi-aws/sdk/v6/go/aws/iam"
	"github.com/pulumi/pulumi-aws/sdk/v6/go/aws/s3"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/slipway/slipway/components"
	"github.com/slipway/slipway/components/addons"
	"github.com/slipway/slipway/internal/bind"
	"github.com/slipway/slipway/internal/settings"
)

const (
	// audience is that of the tokens which pods show STS.
	audience = "sts.amazonaws.com"
	// maxInline is how many characters a role's inline policies may have.
	maxInline = 10240
)

//go:embed accounts.yaml
var accountsPolicy string

var policyARN = regexp.MustCompile(`^arn:[a-z-]+:iam::(aws|\d{12}):policy/\S+$`)

func (c *Cloud) checkAccounts(p *components.Problems) {
	for name, account := range settings.Sorted(c.settings.Addons.ServiceAccounts) {
		key := "addons.serviceAccounts." + name
		if flag, set := c.settings.Kubernetes.Flags.APIServer["service-account-issuer"]; set {
			p.Add("kubernetes.flags.apiServer.service-account-issuer", flag, "slipway:addons.serviceAccounts needs its own issuer")
		}
		seen := map[string]bool{}
		for i, arn := range account.PolicyARNs {
			if at := fmt.Sprintf("%s.policyArns[%d]", key, i); !policyARN.MatchString(arn) {
				p.Add(at, arn, "use a policy's ARN, such as arn:aws:iam::aws:policy/AmazonS3ReadOnlyAccess")
			} else if seen[arn] {
				p.Add(at, arn, "it is listed twice")
			}
			seen[arn] = true
		}
		if size := len(document(account.Policy)); len(account.Policy) > 0 && account.Policy["Statement"] == nil {
			p.Say(key+".policy.Statement", settings.Missing, "a policy needs it, with a capital S")
		} else if size > maxInline {
			p.Say(key+".policy", fmt.Sprintf("has %d characters", size), "the limit is %d; use policyArns", maxInline)
		}
	}
}

// document writes a policy with the one Version that is current, which YAML would take for a date.
func document(policy addons.Values) string {
	text, _ := json.Marshal(addons.Merge(policy, addons.Values{"Version": "2012-10-17"})) // it came from JSON
	return string(text)
}

// issuerBucket is public and holds only what STS verifies tokens with.
func (c *Cloud) issuerBucket() pulumi.StringOutput { return pulumi.Sprintf("%s-oidc", c.bucket) }

func (c *Cloud) issuerHost() pulumi.StringOutput {
	return pulumi.Sprintf("%s.s3.%s.%s", c.issuerBucket(), c.region, c.domain)
}

func (c *Cloud) issuer() pulumi.StringOutput { return pulumi.Sprintf("https://%s", c.issuerHost()) }

// addAccounts makes a role for each service account, and returns what gives its pods a token for it.
func (c *Cloud) addAccounts(ctx *pulumi.Context, name string, key pulumi.StringOutput, opts []pulumi.ResourceOption) (*addons.Addon, error) {
	provider, err := c.addIssuer(ctx, name+"-issuer", key, opts)
	if err != nil {
		return nil, err
	}
	roles := pulumi.StringMap{}
	for account, s := range settings.Sorted(c.settings.Addons.ServiceAccounts) {
		own := name + "-account-" + account
		role, err := iam.NewRole(ctx, own, &iam.RoleArgs{
			Name: c.uniqueName(c.settings.Name+"-pods", account), Description: pulumi.String("Service account " + account), Tags: c.tags("pods"),
			AssumeRolePolicy: pulumi.StringArray{provider.Arn, c.issuerHost()}.ToStringArrayOutput().ApplyT(func(in []string) string {
				return trustAccount(in[0], in[1], account).String()
			}),
		}, opts...)
		if err != nil {
			return nil, err
		}
		roles[account] = role.Arn
		for _, arn := range s.PolicyARNs {
			_, err := iam.NewRolePolicyAttachment(ctx, own+"-"+arn[strings.Index(arn, "::")+2:],
				&iam.RolePolicyAttachmentArgs{Role: role.Name, PolicyArn: pulumi.String(arn)}, opts...)
			if err != nil {
				return nil, err
			}
		}
		if len(s.Policy) > 0 {
			_, err := iam.NewRolePolicy(ctx, own, &iam.RolePolicyArgs{Role: role.Name, Name: pulumi.String("slipway"), Policy: pulumi.String(document(s.Policy))}, opts...)
			if err != nil {
				return nil, err
			}
		}
	}
	// A JSON object is a map in the policy's language too.
	fill := addons.Values{
		"$ROLES": pulumi.JSONMarshal(roles), "$REGION": fmt.Sprintf("%q", c.region), "$AUDIENCE": fmt.Sprintf("%q", audience),
		"$HAS_ROLE": pulumi.Sprintf(`request.namespace + "/" + object.spec.?serviceAccountName.orValue("") in %s`, pulumi.JSONMarshal(roles)),
	}
	return &addons.Addon{Objects: addons.Objects(accountsPolicy, fill)}, nil
}

func trustAccount(provider, host, account string) policy {
	return policy{{
		Effect: "Allow", Principal: map[string]string{"Federated": provider}, Action: []string{"sts:AssumeRoleWithWebIdentity"},
		Condition: map[string]map[string][]string{"StringEquals": {
			host + ":aud": {audience}, host + ":sub": {"system:serviceaccount:" + strings.Replace(account, "/", ":", 1)},
		}},
	}}
}

// addIssuer publishes the public key of service accounts' tokens, and has IAM trust it.
func (c *Cloud) addIssuer(ctx *pulumi.Context, name string, key pulumi.StringOutput, opts []pulumi.ResourceOption) (*iam.OpenIdConnectProvider, error) {
	const discoveryKey, keysKey = ".well-known/openid-configuration", "keys.json"
	bucket, err := s3.NewBucketV2(ctx, name, &s3.BucketV2Args{Bucket: c.issuerBucket(), Tags: c.tags("issuer")}, opts...)
	if err != nil {
		return nil, err
	}
	open, err := s3.NewBucketPublicAccessBlock(ctx, name, &s3.BucketPublicAccessBlockArgs{
		Bucket: bucket.Bucket, BlockPublicAcls: pulumi.Bool(true), IgnorePublicAcls: pulumi.Bool(true),
	}, opts...)
	if err != nil {
		return nil, err
	}
	public, err := s3.NewBucketPolicy(ctx, name, &s3.BucketPolicyArgs{Bucket: open.Bucket, Policy: bucket.Bucket.ApplyT(func(name string) string {
		read := allow("s3", "GetObject", c.bucketARN(name)+"/"+discoveryKey, c.bucketARN(name)+"/"+keysKey)
		read.Principal = map[string]string{"AWS": "*"}
		return append(c.bucketPolicy(name), read).String()
	})}, opts...)
	if err != nil {
		return nil, err
	}
	published := []pulumi.Resource{public}
	for path, content := range settings.Sorted(map[string]pulumi.StringInput{
		keysKey:      pulumi.Unsecret(key.ApplyT(addons.KeySet)).(pulumi.StringOutput),
		discoveryKey: c.issuer().ApplyT(func(issuer string) string { return addons.Discovery(issuer, keysKey) }).(pulumi.StringOutput),
	}) {
		object, err := s3.NewBucketObjectv2(ctx, name+"-"+path, &s3.BucketObjectv2Args{
			Bucket: bucket.Bucket, Key: pulumi.String(path), Content: content, ContentType: pulumi.String("application/json"),
		}, opts...)
		if err != nil {
			return nil, err
		}
		published = append(published, object)
	}
	return iam.NewOpenIdConnectProvider(ctx, name, &iam.OpenIdConnectProviderArgs{
		Url: c.issuer(), ClientIdLists: pulumi.StringArray{pulumi.String(audience)}, Tags: c.tags("issuer"),
	}, bind.With(opts, bind.After(published...))...)
}
