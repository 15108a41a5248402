#!/bin/sh
# Takes Slipway off this machine: its services, pods, keys, firewall and data, with etcd's and the snapshots.
# Packages, and what is on data disks, stay. If it stops half-way, it can be run again.
set -eu

# The agent first, or it would start the others again.
systemctl stop slipway-node 2>/dev/null || true
units=$(cd /etc/systemd/system && grep -ls -e /opt/slipway/ -e /etc/slipway/slipway- -e /usr/local/bin/slipway-node -- *.service) || true
for unit in $units; do
	systemctl -q disable "$unit"
	# An orderly stop would wait for peers that are going too, and would leave the pods' shims running.
	systemctl stop --no-block "$unit"
	# keepalived must live to give the API's address up.
	[ "$unit" = slipway-keepalived.service ] || systemctl kill --signal=KILL "$unit" 2>/dev/null || true
done
systemctl kill --signal=KILL kubepods.slice 2>/dev/null || true
for unit in $units kubepods.slice; do
	systemctl stop "$unit" 2>/dev/null || true
	systemctl reset-failed "$unit" 2>/dev/null || true
done

# A volume that stayed mounted would be emptied below, so a failure here ends the script.
awk '$2 ~ "^(/var/lib/kubelet/|/var/lib/containerd/|/run/containerd/|/run/netns/cni-)" { print $2 }' /proc/self/mounts | sort -r |
	while read -r mount; do
		umount --lazy "$(printf %b "$mount")"
	done

if command -v nft >/dev/null; then
	nft list tables | while read -r _ family table; do
		case $table in slipway* | kube-proxy | cni_hostport) nft delete table "$family" "$table" ;; esac
	done
fi
for link in cni0 flannel.1 flannel-wg; do
	ip link delete "$link" 2>/dev/null || true
done

# These may be mount points.
for dir in /var/lib/etcd /var/lib/kubelet /var/lib/containerd; do
	[ ! -d "$dir" ] || find "$dir" -xdev -mindepth 1 ! -name lost+found -delete
done
for unit in $units; do
	rm -f "/etc/systemd/system/$unit"
done
rm -rf /var/lib/slipway /opt/slipway /usr/local/bin/slipway-node* /etc/cni/net.d /var/lib/cni \
	/run/containerd /run/flannel /run/cni /run/netns/cni-* /var/log/pods /var/log/containers /var/log/kubernetes
systemctl daemon-reload
# The claim last: until then the machine is the cluster's to wipe.
find /etc/slipway -mindepth 1 ! -name claim.json ! -name leave.sh -delete
rm -rf /etc/slipway
