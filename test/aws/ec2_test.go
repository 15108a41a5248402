//go:build e2e && slow

package aws_test

import (
	"cmp"
	"context"
	"crypto/tls"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/google/go-containerregistry/pkg/registry"
	"k8s.io/client-go/util/cert"

	awscloud "github.com/slipway/slipway/internal/cloud/aws"
	"github.com/slipway/slipway/internal/cloud/aws/awstest"
	"github.com/slipway/slipway/internal/cloud/aws/moto"
	"github.com/slipway/slipway/internal/cloud/local/host"
	"github.com/slipway/slipway/internal/command"
	"github.com/slipway/slipway/internal/spec"
	"github.com/slipway/slipway/test/harness"
)

// The VPC is a bridge in the test's own network namespace, which has no way out.
const gateway, metadata = "10.0.0.1", "169.254.169.254"

// fakeEC2 boots a local machine for each instance that moto has, and is the rest of AWS to it.
type fakeEC2 struct {
	account
	site     host.Site
	image    string
	registry http.Handler
	// trust is the certificate that AWS's host names are served with.
	trust []byte

	mu       sync.Mutex
	machines []*machine
	called   map[string]bool
}

type machine struct {
	instance
	name, role, userID, accessKey, secret, token string
	policy                                       awstest.Policy
	booted                                       time.Time
	attached                                     bool
	// held is the lifecycle state that a hook holds it in.
	held atomic.Pointer[string]
}

func (c *fakeEC2) all() []*machine {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Clone(c.machines)
}

func (c *fakeEC2) find(matches func(*machine) bool) *machine {
	all := c.all()
	if i := slices.IndexFunc(all, matches); i >= 0 {
		return all[i]
	}
	return nil
}

func (c *fakeEC2) note(action string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.called[action] = true
}

func (c *fakeEC2) domain() string { return c.region + ".amazonaws.com" }

// newFakeEC2 makes the bridge and starts serving on it.
func newFakeEC2(a account, image string) *fakeEC2 {
	t := a.t
	c := &fakeEC2{
		account: a, image: image, site: host.SiteOf(t.TempDir(), "aws"), called: map[string]bool{},
		registry: registry.New(registry.Logger(log.New(io.Discard, "", 0)), registry.WithBlobHandler(registry.NewDiskBlobHandler(t.TempDir()))),
	}
	must(t, c.site.Create(1))
	t.Cleanup(func() { must(t, c.site.Destroy(context.Background())) })
	_, err := command.Feed(t.Context(),
		fmt.Sprintf("link add vpc type bridge\naddress add %s/16 dev vpc\naddress add %s/32 dev vpc\nlink set vpc address 02:00:00:00:00:01 up\n", gateway, metadata),
		"ip", "-batch", "-")
	must(t, err)

	var key []byte
	c.trust, key, err = cert.GenerateSelfSignedCertKey("*."+c.domain(), nil, []string{"*.s3." + c.domain(), "*.ecr." + c.domain(), "*.dkr.ecr." + c.domain()})
	must(t, err)
	pair, err := tls.X509KeyPair(c.trust, key)
	must(t, err)
	secure, err := tls.Listen("tcp", gateway+":443", &tls.Config{Certificates: []tls.Certificate{pair}})
	must(t, err)
	plain, err := net.Listen("tcp", metadata+":80")
	must(t, err)
	for listener, handler := range map[net.Listener]http.HandlerFunc{secure: c.serveAPI, plain: c.serveMetadata} {
		server := &http.Server{Handler: handler, ReadHeaderTimeout: time.Minute, ErrorLog: log.New(io.Discard, "", 0)}
		go func() { _ = server.Serve(listener) }()
		t.Cleanup(func() { _ = server.Close() })
	}
	return c
}

// hosts gives a name only to the services that the VPC has an endpoint for.
func (c *fakeEC2) hosts() string {
	prefixes := map[string]string{
		"s3": value(c.send("s3", http.MethodGet, "/", ""), "Name") + ".s3", "ecr.api": "api.ecr", "ecr.dkr": moto.Account + ".dkr.ecr",
	}
	text := "127.0.0.1 localhost\n"
	for _, name := range values(c.call("ec2", "DescribeVpcEndpoints"), "serviceName") {
		service := strings.TrimPrefix(name, "com.amazonaws."+c.region+".")
		text += fmt.Sprintf("%s %s.%s\n", gateway, cmp.Or(prefixes[service], service), c.domain())
	}
	return text
}

// keepUp makes the local machines follow moto's instances until ctx ends.
func (c *fakeEC2) keepUp(ctx context.Context) error {
	for ; ctx.Err() == nil; time.Sleep(time.Second) {
		for _, i := range c.instances() {
			m := c.find(func(m *machine) bool { return m.ID == i.ID })
			var err error
			if m == nil && i.Profile != "" {
				err = c.boot(ctx, i)
			} else if m != nil {
				err = c.attach(ctx, m, i)
			}
			if err != nil && ctx.Err() == nil {
				return err
			}
		}
	}
	return nil
}

// identify gives a machine its role's credentials, as EC2 does.
func (c *fakeEC2) identify(i instance) (m *machine, err error) {
	m = &machine{instance: i, booted: time.Now()}
	profile := c.call("iam", "GetInstanceProfile", "InstanceProfileName="+path.Base(i.Profile))
	m.role = value(profile, "RoleName")
	session := c.call("sts", "AssumeRole", "RoleArn=arn:aws:iam::"+moto.Account+":role/"+m.role, "RoleSessionName="+i.ID)
	m.userID, m.accessKey = value(session, "AssumedRoleId"), value(session, "AccessKeyId")
	m.secret, m.token = value(session, "SecretAccessKey"), value(session, "SessionToken")
	var answer struct {
		Document string `xml:"GetRolePolicyResult>PolicyDocument"`
	}
	c.decode(c.call("iam", "GetRolePolicy", "RoleName="+m.role, "PolicyName=slipway"), &answer)
	document, _ := url.PathUnescape(answer.Document)
	m.policy, err = awstest.ParsePolicy(document)
	return m, err
}

func (c *fakeEC2) boot(ctx context.Context, i instance) error {
	m, err := c.identify(i)
	userData, decodeErr := base64.StdEncoding.DecodeString(value(c.call("ec2", "DescribeInstanceAttribute", "InstanceId="+i.ID, "Attribute=userData"), "value"))
	if err := errors.Join(err, decodeErr); err != nil {
		return err
	}
	tags := map[string]string{}
	for _, tag := range i.Tags {
		tags[tag.Key] = tag.Value
	}
	if m.name = tags[awscloud.MachineTag]; m.name == "" {
		m.name = tags[awscloud.GroupTag] + "-" + strings.TrimPrefix(i.ID, "i-")
		m.held.Store(new(heldBy[awscloud.JoinHook]))
	}
	c.mu.Lock()
	c.machines = append(c.machines, m)
	c.mu.Unlock()

	err = c.site.WriteFiles(m.name, map[string]string{
		"/var/lib/cloud/seed/nocloud/user-data": string(userData), "/var/lib/cloud/seed/nocloud/meta-data": "instance-id: " + i.ID,
		"/etc/cloud/cloud.cfg.d/99-test.cfg": "datasource_list: [NoCloud, None]\nnetwork: {config: disabled}\nmanage_etc_hosts: false\n",
		"/etc/hosts":                         c.hosts(), "/etc/ssl/certs/ca-certificates.crt": string(c.trust), "/etc/resolv.conf": "nameserver " + gateway + "\n",
		// A local machine comes with a directory there. An instance does not.
		"/etc/systemd/system/no-volume.service": "[Unit]\nBefore=cloud-final.service\n[Service]\nType=oneshot\nExecStart=umount " + spec.EtcdVolumePath + "\n",
	})
	namespace, link := c.site.ID()+"."+i.ID, host.Link(i.ID)
	_, plugErr := command.Feed(ctx, fmt.Sprintf("netns add %[1]s\nlink add %[2]s type veth peer name eth0 netns %[1]s\nlink set %[2]s master vpc up\n", namespace, link),
		"ip", "-batch", "-")
	_, addressErr := command.Feed(ctx, fmt.Sprintf("link set lo up\naddress add %s/16 dev eth0\nlink set eth0 up\nroute add default via %s\n", i.Address, gateway),
		"nsenter", "--net=/run/netns/"+namespace, "ip", "-batch", "-")
	if err := errors.Join(err, plugErr, addressErr, c.enforce(ctx)); err != nil {
		return err
	}
	return c.site.Boot(ctx, host.Machine{Machine: spec.Machine{Name: m.name}, Base: c.image}, "/run/netns/"+namespace)
}

// attach shows a machine its etcd volume, under the name that a Nitro instance would, once moto has attached it.
func (c *fakeEC2) attach(ctx context.Context, m *machine, now instance) error {
	for _, disk := range now.Disks {
		if disk.Device != awscloud.VolumeDevice || m.attached {
			continue
		}
		m.attached = true
		file := filepath.Join(c.site.MachineDir(m.name), disk.Volume)
		if err := errors.Join(os.WriteFile(file, nil, 0o600), os.Truncate(file, 1<<30)); err != nil {
			return err
		}
		loop, err := command.Run(ctx, "losetup", "--find", "--show", file)
		if err != nil {
			return err
		}
		c.t.Cleanup(func() { _, _ = command.Run(context.Background(), "losetup", "--detach", loop) })
		_, err = command.Run(ctx, c.site.InMachine(m.name, "sh", "-ec", `mknod $1 b 7 ${1#/dev/loop}; mkdir -p /dev/disk/by-id; ln -s $1 /dev/disk/by-id/$2`,
			"sh", loop, "nvme-Amazon_Elastic_Block_Store_"+strings.ReplaceAll(disk.Volume, "-", ""))...)
		return err
	}
	return nil
}

// enforce has the bridge pass only what the inbound rules of moto's security groups allow.
func (c *fakeEC2) enforce(ctx context.Context) error {
	var answer struct {
		Rules []struct {
			Group    string       `xml:"groupId"`
			Egress   bool         `xml:"isEgress"`
			Protocol string       `xml:"ipProtocol"`
			First    int          `xml:"fromPort"`
			Last     int          `xml:"toPort"`
			Range    netip.Prefix `xml:"cidrIpv4"`
			Source   string       `xml:"referencedGroupInfo>groupId"`
		} `xml:"securityGroupRuleSet>item"`
	}
	c.decode(c.call("ec2", "DescribeSecurityGroupRules"), &answer)
	members := map[string][]string{value(c.call("ec2", "DescribeSecurityGroups", where("group-name", "*-balancer")...), "groupId"): {gateway}}
	for _, m := range c.all() {
		for _, group := range m.Groups {
			members[group] = append(members[group], m.Address)
		}
	}
	rules := "ct state established,related accept\n"
	for _, r := range answer.Rules {
		from, match := members[r.Source], fmt.Sprintf("%s dport %d-%d", r.Protocol, r.First, r.Last)
		if r.Range.IsValid() {
			from = []string{r.Range.String()}
		}
		if r.Protocol == "icmp" {
			match = fmt.Sprint("icmp type ", r.First)
		}
		if to := members[r.Group]; !r.Egress && len(from) > 0 && len(to) > 0 {
			rules += fmt.Sprintf("ip saddr {%s} ip daddr {%s} %s accept\n", strings.Join(from, ","), strings.Join(to, ","), match)
		}
	}
	return harness.Filter(ctx, "vpc", rules)
}

// balance forwards connections to the first target of moto's target group that takes them.
func (c *fakeEC2) balance(listener net.Listener) {
	group := value(c.call("elbv2", "DescribeTargetGroups"), "TargetGroupArn")
	health := c.call("elbv2", "DescribeTargetHealth", "TargetGroupArn="+group)
	harness.Forward(listener, func() (targets []string) {
		for _, address := range values(health, "Id") {
			targets = append(targets, address+":"+value(health, "Port"))
		}
		return targets
	})
}
