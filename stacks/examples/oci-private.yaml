# No machine or API has a public address. People come in through the bastion, and etcd has a balancer of its own.
config:
  oci:region: eu-frankfurt-1
  slipway:cloud: oci
  slipway:kubernetes:
    version: "1.35.4"
  slipway:oci:
    tenancyId: ocid1.tenancy.oc1..example
    compartmentId: ocid1.compartment.oc1..example
    bastion:
      allowFrom: [203.0.113.0/24]
    etcdBalancer:
      allowFrom: [10.1.0.0/24]
    groups:
      general:
        perZone: {AD-1: 2, AD-3: 1}
      gpu:
        zones: [AD-2]
  slipway:api:
    access: private
  slipway:etcd: {count: 3}
  slipway:nodePools:
    general: {count: 3, cpus: 8, memoryGiB: 48}
    gpu:
      count: 1
      size: VM.GPU.A10.1
      diskGiB: 200
      taints: ["nvidia.com/gpu=present:NoSchedule"]
