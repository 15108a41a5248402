# Your VCN, network security group and image, with no load balancer before the API and workers on fixed addresses.
config:
  oci:region: us-phoenix-1
  slipway:cloud: oci
  slipway:kubernetes:
    version: "1.35.4"
  slipway:oci:
    tenancyId: ocid1.tenancy.oc1..example
    compartmentId: ocid1.compartment.oc1..example
    apiBalancer: false
    vcn:
      id: ocid1.vcn.oc1.phx.example
      subnet: ocid1.subnet.oc1.phx.pools
      fixedSubnet: ocid1.subnet.oc1.phx.fixed
      serviceSubnet: ocid1.subnet.oc1.phx.services
    groups:
      controlPlane:
        perZone: {AD-1: 1, AD-2: 2}
      storage:
        securityGroups: [ocid1.networksecuritygroup.oc1.phx.database]
        volumeGiB: 500
        volumePath: /var/lib/longhorn
  slipway:api:
    access: private
    allowFrom: [192.168.0.0/16]
  slipway:tags: {team: platform}
  slipway:nodePools:
    general: {count: 2, image: ocid1.image.oc1.phx.example}
    storage: {count: 2, fixedAddresses: true}
