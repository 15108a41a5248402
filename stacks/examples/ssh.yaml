# Five machines that exist already, reached through a bastion with the keys of your SSH agent.
config:
  slipway:cloud: ssh
  slipway:kubernetes:
    version: "1.36.3"
  slipway:network:
    cidr: 192.168.40.0/24
  slipway:api:
    address: 192.168.40.10
    allowFrom: [192.168.8.0/22]
  slipway:ssh:
    user: admin
    bastion: {address: gate.example.com}
    allowFrom: [192.168.40.2/32]
    machines:
      control-plane-0: {address: 192.168.40.11}
      control-plane-1: {address: 192.168.40.12}
      control-plane-2: {address: 192.168.40.13}
      general-left: {address: 192.168.40.21}
      general-right: {address: 192.168.40.22}
  slipway:nodePools:
    general:
      disks:
        nvme: {device: /dev/nvme1n1}
