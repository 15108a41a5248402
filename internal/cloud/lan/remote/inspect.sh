#!/bin/sh
# Fails if a machine cannot be used, and changes nothing. Prints "no agent" if it needs one.
# Arguments: SSH_CONNECTION, the machine's id if it has one, its architecture, its address, its data disks.
set -eu
id=$2 architecture=$3 address=$4
shift 4

refuse() {
	echo "$*" >&2
	exit 1
}

{ [ -d /run/systemd/system ] && command -v dpkg >/dev/null; } || refuse "it does not run Debian or Ubuntu with systemd"
own=$(dpkg --print-architecture)
[ "$own" = "$architecture" ] || refuse "it is $own; set the architecture of its group to that"
grep -qx " *|-- $address" /proc/net/fib_trie || refuse "it does not have that address itself; list the one that it has on the cluster's network"
grep -qs '^nameserver' /run/systemd/resolve/resolv.conf /etc/resolv.conf || refuse "it has no name server, and cluster DNS does not start without one"
for device; do
	[ -b "$device" ] || refuse "it has no block device $device, which the disks of its pool name"
done

# Slipway would overwrite what is there, and delete it when the machine leaves.
if [ -z "$id" ]; then
	for dir in /var/lib/etcd /var/lib/kubelet /var/lib/containerd /etc/cni/net.d; do
		if [ -d "$dir" ] && [ -n "$(find "$dir" -mindepth 1 -maxdepth 1 ! -name lost+found)" ]; then
			refuse "$dir is not empty, so something else uses this machine; remove that first"
		fi
	done
	for unit in etcd kubelet containerd k3s k3s-agent; do
		if systemctl cat "$unit.service" >/dev/null 2>&1; then
			refuse "it has $unit installed; remove that first"
		fi
	done
fi

[ -x /usr/local/bin/slipway-node ] || echo "no agent"
