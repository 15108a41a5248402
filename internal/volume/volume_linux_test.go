package volume

import (
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestOnlyABlankVolumeIsFormatted(t *testing.T) {
	t.Setenv("PATH", os.Getenv("PATH")+":/usr/sbin:/sbin")
	disk, err := os.Create(filepath.Join(t.TempDir(), "volume"))
	if err != nil {
		t.Fatal(err)
	}
	superblock := func() string {
		data := make([]byte, 4096)
		_, _ = disk.ReadAt(data, 0)
		return string(data)
	}
	leftAlone := func(name, want string) {
		t.Helper()
		before := superblock()
		if err := formatIfBlank(t.Context(), disk); (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", name, err, want)
		}
		if superblock() != before {
			t.Errorf("%s was written to", name)
		}
	}
	leftAlone("an unreadable volume", "EOF")

	_, err = disk.WriteString(strings.Repeat(rand.Text(), 4096))
	if err := errors.Join(err, disk.Truncate(1<<30), formatIfBlank(t.Context(), disk)); err != nil || !strings.Contains(superblock(), volumeLabel) {
		t.Fatalf("a volume of noise was not formatted: %v", err)
	}
	leftAlone("etcd's volume", "")

	if _, err := disk.WriteAt(make([]byte, 4096), 0); err != nil {
		t.Fatal(err)
	}
	leftAlone("a volume that lost its superblock", "damaged")

	if err := run(t.Context(), "mkfs.ext4", "-q", "-L", "photos", disk.Name()); err != nil {
		t.Fatal(err)
	}
	leftAlone("someone else's volume", "not etcd's")
}
