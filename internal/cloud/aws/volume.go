package aws

import (
	"context"
	"fmt"
	"os"
	"strings"
)

func (m *machine) MountVolume(ctx context.Context, dir string) error {
	id, err := os.ReadFile(VolumePath)
	if err != nil {
		return err
	}
	// Nitro instances ignore the device's name, and give the volume's id as its serial number.
	for _, device := range []string{"/dev/disk/by-id/nvme-Amazon_Elastic_Block_Store_" + strings.ReplaceAll(string(id), "-", ""), VolumeDevice} {
		if _, err := os.Stat(device); err == nil {
			return m.volume.Mount(ctx, device, dir)
		}
	}
	return fmt.Errorf("%s is not attached yet", id)
}
