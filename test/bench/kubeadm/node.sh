#!/bin/sh
# What kubeadm expects of a machine, with the programs that Slipway runs: node.sh start|init|join|upgrade|kubelet [ARGUMENT]
set -eu
export PATH="/usr/sbin:/usr/bin"
kubeadm=/bench/kubeadm-${KUBERNETES:-}

case $1 in
start)
	# The kubelet looks its own name up for every pod, and would wait ten seconds for a name server that is not there.
	echo "$(ip -4 -brief address show eth0 | sed 's|.* \([0-9.]*\)/.*|\1|') $(uname -n)" >>/etc/hosts
	sysctl -qw net.ipv4.ip_forward=1 net.bridge.bridge-nf-call-iptables=1
	nft 'table ip pods { chain out { type nat hook postrouting priority 110; ip saddr 10.128.0.0/11 ip daddr != 10.128.0.0/11 masquerade; }; }'
	mkdir -p /run/flannel /etc/cni/net.d
	echo '{"Network": "10.128.0.0/11", "Backend": {"Type": "vxlan"}}' >/run/flannel/network.json
	ln -s "/bench/kubelet-$KUBERNETES" /usr/bin/kubelet
	systemctl start containerd
	# This does the work of flannel's CNI plugin.
	systemd-run -q --path-property=PathExists=/run/flannel/subnet.env -r sh /bench/node.sh network
	;;
network)
	# shellcheck source=/dev/null
	. /run/flannel/subnet.env
	sed "s|10.128.0.0/24|${FLANNEL_SUBNET%.*}.0/24|" /bench/cni.json >/etc/cni/net.d/10-flannel.conflist
	;;
init)
	"$kubeadm" init --config /bench/init.yaml --upload-certs
	;;
join)
	# Discovery by file does not wait for the token's signature.
	cat >/bench/discovery.conf
	shift
	"$kubeadm" join --discovery-file /bench/discovery.conf --tls-bootstrap-token bench0.0123456789abcdef --skip-phases=preflight "$@"
	;;
upgrade)
	shift
	"$kubeadm" upgrade "$@" --skip-phases=preflight,addon/coredns --certificate-renewal=false --etcd-upgrade=false
	;;
kubelet)
	ln -sf "/bench/kubelet-$KUBERNETES" /usr/bin/kubelet
	systemctl restart kubelet
	;;
esac
