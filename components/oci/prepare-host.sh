#!/bin/sh
# Runs before the agent and before containerd. Calls that mount disks are added at its end.
set -eu
exec 9>/run/slipway-host.lock
flock 9

# Oracle's images reject all that comes in or passes through, whatever the network security groups allow.
# Their other rules guard iSCSI and the metadata service, and stay.
[ ! -f /etc/iptables/rules.v4 ] || sed -i -E '/^-A (INPUT|FORWARD) -j REJECT/d' /etc/iptables/rules.v4
for chain in INPUT FORWARD; do
  iptables -w -D $chain -j REJECT --reject-with icmp-host-prohibited 2>/dev/null || true
done

# mount_at DEVICE DIRECTORY formats only a device that has no file system.
mount_at() {
  if mountpoint -q "$2"; then return; fi
  until [ -b "$1" ]; do sleep 2; done
  /lib/systemd/systemd-makefs ext4 "$1"
  mkdir -p "$2"
  mount -t ext4 -o noatime "$1" "$2"
  resize2fs "$1"
}

# mount_local DIRECTORY pools the machine's blank NVMe disks there.
mount_local() {
  if ! vgs local >/dev/null 2>&1; then
    for disk in /dev/nvme*n1; do blkid -p "$disk" >/dev/null || echo "$disk"; done | xargs vgcreate local
  fi
  lvs local/containerd >/dev/null 2>&1 || lvcreate -qy -n containerd -l 100%FREE local
  vgchange -qay local
  mount_at /dev/local/containerd "$1"
}
