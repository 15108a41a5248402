//go:build e2e

package bench_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/netip"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"testing"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	cri "k8s.io/cri-api/pkg/apis/runtime/v1"

	"github.com/slipway/slipway/internal/agent/install"
	"github.com/slipway/slipway/internal/agent/render"
	"github.com/slipway/slipway/internal/cloud/local/host"
	"github.com/slipway/slipway/internal/command"
	"github.com/slipway/slipway/internal/firewall"
	"github.com/slipway/slipway/internal/kit"
	"github.com/slipway/slipway/internal/release"
	"github.com/slipway/slipway/internal/resource"
	"github.com/slipway/slipway/internal/spec"
	"github.com/slipway/slipway/test/harness"
)

const gateway = "10.0.0.1/"

// images returns the programs that kubeadm runs in pods, by the names of their images.
func images(v release.Versions) map[string]release.Artifact {
	all := map[string]release.Artifact{"registry.k8s.io/etcd:" + v.Etcd: release.Etcd(v.Etcd, runtime.GOARCH)}
	for _, program := range append([]string{"kube-proxy"}, release.ControlPlanePrograms...) {
		all["registry.k8s.io/"+program+":v"+v.Kubernetes] = release.Kubernetes(program, v.Kubernetes, runtime.GOARCH)
	}
	return all
}

// publishImages wraps the programs that Slipway runs in the images that kubeadm asks for.
func publishImages(ctx context.Context, v release.Versions) error {
	k, err := kit.Open(os.Stderr)
	if err != nil {
		return err
	}
	root, rootErr := k.MachineImage(ctx)
	programs, programsErr := k.Programs(ctx, v)
	_, err = k.Kubeadm(ctx, v.Kubernetes)
	if err := errors.Join(rootErr, programsErr, err); err != nil {
		return err
	}
	libraries, err := command.Run(ctx, "chroot", root, "ldd", "/usr/sbin/nft")
	// kube-proxy needs nft, and all need the loader that comes with it.
	system := map[string]string{}
	for _, file := range append(regexp.MustCompile(`/\S+`).FindAllString(libraries, -1), "/usr/sbin/nft", "/etc/protocols") {
		resolved, resolveErr := command.Run(ctx, "chroot", root, "realpath", file)
		system[file], err = root+resolved, errors.Join(err, resolveErr)
	}
	for ref, a := range images(v) {
		files := map[string]string{"/usr/local/bin/" + a.Name: filepath.Join(programs, install.Dir(a), a.Name)}
		maps.Copy(files, system)
		err = errors.Join(err, k.AddImage(ctx, ref, files))
	}
	return err
}

// preload holds a root with kubeadm's programs, and a containerd directory with all its images.
type preload struct {
	// owner outlasts the runs that share them.
	owner            testing.TB
	root, containerd string
}

func newSite(t testing.TB, name string) host.Site {
	site := host.SiteOf(harness.Checkout, name)
	write(t, filepath.Join(harness.Checkout, "Pulumi."+name+".yaml"), "") // by which the harness finds it after a panic
	harness.Check(t, site.Create(1))
	t.Cleanup(func() { harness.Check(t, site.Destroy(context.Background())) })
	return site
}

func startNetwork(t testing.TB, site host.Site) {
	mirror := harness.Must(harness.Must(kit.Open(os.Stderr))(t).Mirror(t.Context(), newer))(t)
	everything := netip.MustParsePrefix("10.0.0.0/16")
	harness.Check(t, site.StartNetwork(t.Context(), host.Network{Range: everything, Mirror: mirror},
		filepath.Join(harness.Checkout, "pulumi-resource-slipway"), "gateway", string(site)))
	harness.Check(t, site.SetFirewall(t.Context(), resource.LocalFirewall{Flows: []firewall.Flow{{Range: everything, To: firewall.Machines, Protocol: firewall.Any}}}))
}

// boot starts a machine of the size that Slipway's have, and links the images into it.
func (p *preload) boot(ctx context.Context, site host.Site, name string, address netip.Addr) error {
	_, err := site.Ensure(ctx, host.Request{Name: name, Base: p.root, Address: address, LocalShape: resource.LocalShape{
		Group: spec.GroupOf(name), Firewall: []firewall.Group{firewall.Machines}, CPUs: 4, MemoryGiB: 8,
	}})
	if err == nil && p.containerd != "" {
		const script = `cp -al "$1"/. "$2"; cd "$1"; for db in */*.db; do cp --remove-destination "$db" "$2/$db"; done`
		_, err = command.Run(ctx, "sh", "-ec", script, "sh", p.containerd, filepath.Join(site.MachineDir(name), "disk", "containerd"))
	}
	for ; err == nil; time.Sleep(50 * time.Millisecond) {
		if _, booting := command.Run(ctx, site.InMachine(name, "systemctl", "is-active", "basic.target", "dbus.socket")...); booting == nil {
			return nil
		}
		err = ctx.Err()
	}
	return err
}

func (p *preload) prepare(t testing.TB) {
	if p.containerd != "" {
		return
	}
	ctx, k, site := t.Context(), harness.Must(kit.Open(os.Stderr))(t), newSite(p.owner, "preload")
	run := func(args ...string) { harness.Must(command.Run(ctx, args...))(t) }
	run("go", "build", "-C", harness.Checkout, "./cmd/pulumi-resource-slipway")
	p.root = filepath.Join(string(site), "root")
	bench := filepath.Join(p.root, "bench")
	run("cp", "-a", harness.Must(k.MachineImage(ctx))(t), p.root)
	run("cp", "-r", "kubeadm", bench)
	run("cp", "kubeadm/kubelet.service", p.root+"/etc/systemd/system")
	write(t, p.root+spec.AgentUnitPath+".d/off.conf", "[Unit]\nConditionPathExists=/nowhere\n")
	run("cp", "-a", harness.Must(k.Programs(ctx, newer))(t)+"/.", p.root)
	refs := append(newer.Images(), harness.AppImage)
	for _, v := range []release.Versions{older, newer} {
		kubeadm := harness.Must(k.Kubeadm(ctx, v.Kubernetes))(t)
		run("cp", kubeadm, bench+"/kubeadm-"+v.Kubernetes)
		run("cp", filepath.Join(filepath.Dir(kubeadm), "kubelet"), bench+"/kubelet-"+v.Kubernetes)
		refs = slices.AppendSeq(refs, maps.Keys(images(v)))
	}
	// containerd and the pod network are set up exactly as on Slipway's machines.
	like := render.Machine{Node: &spec.Node{Versions: newer, Mirror: spec.Mirror{Images: "http://10.0.0.1"}}, Host: render.Host{Container: true}}
	containerd := like.Runtime()[0]
	for path, text := range containerd.Files {
		write(t, p.root+path, text)
	}
	write(t, p.root+"/etc/systemd/system/containerd.service", containerd.Unit())
	write(t, bench+"/cni.json", harness.Must(like.CNIConfig("FLANNEL_SUBNET=10.128.0.1/24 FLANNEL_MTU=1450"))(t))

	startNetwork(t, site)
	harness.Check(t, p.boot(ctx, site, "general-0", netip.MustParseAddr("10.0.0.10")))
	run(site.InMachine("general-0", "systemctl", "start", "containerd")...)
	harness.Eventually(t, time.Minute, func() error { return pull(ctx, site, refs) })
	run(site.InMachine("general-0", "systemctl", "stop", "containerd")...)
	harness.Check(t, site.StopNetwork(ctx))
	p.containerd = filepath.Join(site.MachineDir("general-0"), "disk", "containerd")
}

func pull(ctx context.Context, site host.Site, refs []string) error {
	connection, err := grpc.NewClient(fmt.Sprintf("unix:///proc/%d/root%s", site.Process("general-0").Init(), render.RuntimeSocket),
		grpc.WithTransportCredentials(insecure.NewCredentials()))
	if err != nil {
		return err
	}
	for _, ref := range refs {
		_, pullErr := cri.NewImageServiceClient(connection).PullImage(ctx, &cri.PullImageRequest{Image: &cri.ImageSpec{Image: gateway + ref}})
		err = errors.Join(err, pullErr)
	}
	return errors.Join(err, connection.Close())
}
