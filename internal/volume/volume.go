// Package volume mounts the block device that holds etcd's data, on any cloud.
package volume

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"sync"

	"github.com/slipway/slipway/internal/command"
)

const (
	volumeLabel = "slipway-etcd"
	// Where ext4 with 4 KiB blocks keeps its label: in the superblock, and in that one's first copy.
	labelOffset, spareLabelOffset = 1024 + 0x78, 32768*4096 + 0x78
)

// Etcd is the volume of one machine. The zero value is ready to use.
type Etcd struct {
	mu sync.Mutex
	// filled is the size of the device when its file system was last grown to it.
	filled int64
}

// Mount mounts a device at dir unless that is done, formats it only if it is certainly blank, and fills it if it has grown.
func (v *Etcd) Mount(ctx context.Context, device, dir string) error {
	v.mu.Lock()
	defer v.mu.Unlock()
	disk, err := os.Open(device)
	if err != nil {
		return err
	}
	defer func() { _ = disk.Close() }()
	size, sizeErr := disk.Seek(0, io.SeekEnd)
	mounts, err := os.ReadFile("/proc/self/mounts")
	if err := errors.Join(err, sizeErr); err != nil {
		return err
	}
	if !bytes.Contains(mounts, []byte(" "+dir+" ")) {
		if err := errors.Join(formatIfBlank(ctx, disk), os.MkdirAll(dir, 0o700)); err != nil {
			return err
		}
		if err := run(ctx, "mount", "-t", "ext4", "-o", "noatime,nodev,nosuid,noexec", device, dir); err != nil {
			return err
		}
	}
	if size == v.filled {
		return nil
	}
	if err = errors.Join(os.Chmod(dir, 0o700), run(ctx, "resize2fs", device)); err == nil {
		v.filled = size
	}
	return err
}

// formatIfBlank cannot look for zeros: a new encrypted volume reads as noise.
func formatIfBlank(ctx context.Context, disk *os.File) error {
	device := disk.Name()
	own, spare := make([]byte, len(volumeLabel)), make([]byte, len(volumeLabel))
	_, err := disk.ReadAt(own, labelOffset)
	_, spareErr := disk.ReadAt(spare, spareLabelOffset)
	if err := errors.Join(err, spareErr); err != nil || string(own) == volumeLabel {
		return err
	}
	if string(spare) == volumeLabel {
		return fmt.Errorf("the file system on %s is damaged; repair it with e2fsck, or delete the volume and run pulumi up --refresh", device)
	}
	const nothingFound = 2
	err = run(ctx, "blkid", "--probe", device)
	if exit, ok := errors.AsType[*exec.ExitError](err); !ok || exit.ExitCode() != nothingFound {
		return errors.Join(fmt.Errorf("%s is not etcd's and may not be blank, so it is left as it is", device), err)
	}
	// Stopped half-way, it would leave a volume that looks damaged.
	return run(context.WithoutCancel(ctx), "mkfs.ext4", "-q", "-b", "4096", "-m", "0", "-L", volumeLabel, device)
}

func run(ctx context.Context, args ...string) error {
	_, err := command.Run(ctx, args...)
	return err
}
