//go:build e2e && slow

package ssh

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"testing"
	"time"

	"github.com/slipway/slipway/internal/cloud/aws/moto"
	"github.com/slipway/slipway/internal/cloud/lan"
	"github.com/slipway/slipway/internal/kit"
	"github.com/slipway/slipway/internal/spec"
	h "github.com/slipway/slipway/test/harness"
)

func init() {
	k, err := kit.Open(os.Stderr)
	if err == nil {
		_, err = k.Tool(context.Background(), "moto_server")
	}
	if err != nil {
		log.Fatal(err)
	}
}

// nextSnapshot returns the name of one that is taken after the call.
func nextSnapshot(t *testing.T, s *h.LANStack) string {
	var snapshot string
	written := time.Now().Add(5 * time.Second).UTC().Format("20060102T150405Z")
	h.Eventually(t, 2*time.Minute, func() error {
		status, err := s.Make("status")
		if snapshot = regexp.MustCompile(`\S+\.db`).FindString(status); snapshot < written {
			return errors.Join(err, errors.New(status))
		}
		return nil
	})
	return snapshot
}

func TestRestoreFromTheMachinesCopies(t *testing.T) {
	l := newSite(t, "copies", "10.90.0.0/24")
	l.install(t, "control-plane-0", 11)
	s := l.stack(t, "copies", 10, "ssh", l.access("", "control-plane-0"), "etcd", "{snapshots: {every: 15s}}")
	s.Up(t)
	s.Run(t, "create secret generic kept --from-literal=value=kept")
	snapshot := nextSnapshot(t, s)
	s.Run(t, "delete secret kept")
	s.Set(t, "etcd", "{restoreFrom: "+snapshot+"}").Up(t)
	h.Contains(t, s.Run(t, "get secret kept -o jsonpath={.data.value}"), "a2VwdA==")

	saved := t.TempDir()
	h.Check(t, os.CopyFS(filepath.Join(saved, spec.BackupPrefix), os.DirFS(filepath.Join(l.Site.MachineDir("control-plane-0"), "disk/upper", lan.StorePath, spec.BackupPrefix))))
	h.Must(s.Make("destroy"))(t)
	heir := l.stack(t, "second", 10, "ssh", l.access("", "control-plane-0"), "etcd", "{restoreFrom: 'file://"+saved+"/"+spec.SnapshotPrefix+snapshot+"'}")
	heir.Up(t)
	h.Contains(t, heir.Run(t, "get secret kept -o jsonpath={.data.value}"), "a2VwdA==")
}

// TestEveryCoreMachineIsLost has etcd on a machine of its own, and its snapshots in moto's S3.
func TestEveryCoreMachineIsLost(t *testing.T) {
	l := newSite(t, "lost", "10.70.0.0/24")
	hosts := map[string]int{"control-plane-0": 11, "etcd-0": 20, "general-0": 30}
	for name, host := range hosts {
		l.install(t, name, host)
	}
	s3 := h.Must(moto.Start(t.Context(), h.Must(kit.Open(os.Stderr))(t), []byte("config: {'aws:region': us-east-1}"), io.Discard))(t)
	t.Cleanup(s3.Stop)
	made := h.Must(http.DefaultClient.Do(h.Must(http.NewRequest(http.MethodPut, s3.URL+"/backups", nil))(t)))(t)
	h.Check(t, made.Body.Close())
	l.Serve(t, 9000, httputil.NewSingleHostReverseProxy(h.Must(url.Parse(s3.URL))(t)))
	snapshots := fmt.Sprintf("snapshots: {every: 15s, bucket: {endpoint: 'https://%s:9000', name: backups, accessKey: a, secretKey: b, ca: %q}}", l.Host(1), l.Authority.Certificate)

	s := l.stack(t, "lost", 10, "ssh", l.access("", "control-plane-0", "etcd-0", "general-0"), "nodePools", "{general: {}}", "etcd", "{"+snapshots+"}")
	s.Up(t)
	if found, _ := l.Shell("etcd-0", "find /var/lib/slipway/store/specs -type f"); found != "/var/lib/slipway/store/specs/core/etcd/spec.json" {
		t.Errorf("etcd's machine holds %s", found)
	}
	if found, _ := l.Shell("general-0", "grep -rl secretKey /etc/slipway /var/lib/slipway"); found != "" {
		t.Errorf("a worker has the bucket's key in %s", found)
	}
	s.Run(t, "create secret generic kept --from-literal=value=kept")
	snapshot := nextSnapshot(t, s)

	l.install(t, "control-plane-0", 11)
	l.install(t, "etcd-0", 20)
	reinstalled := l.access("", "control-plane-0="+l.hostKeys["control-plane-0"], "etcd-0="+l.hostKeys["etcd-0"], "general-0")
	s.Set(t, "ssh", reinstalled).Refused(t, "up", "this cluster has had data and no member has any now")
	s.Set(t, "etcd", "{restoreFrom: "+snapshot+", "+snapshots+"}").Up(t)
	h.Contains(t, s.Run(t, "get secret kept -o jsonpath={.data.value}"), "a2VwdA==")
	s.Nodes(t, "control-plane-0", "general-0")
	s.Unchanged(t)

	t.Run("a stack with another state restores from the bucket", func(t *testing.T) {
		from := s.Pulumi(t, "stack", "output", "store") + "/backups/snapshots/" + snapshot
		h.Must(s.Make("destroy"))(t)
		heir := l.stack(t, "heir", 10, "ssh", l.access("", "control-plane-0"), "etcd", "{restoreFrom: '"+from+"', "+snapshots+"}")
		heir.Up(t)
		h.Contains(t, heir.Run(t, "get secret kept -o jsonpath={.data.value}"), "a2VwdA==")
	})
}
