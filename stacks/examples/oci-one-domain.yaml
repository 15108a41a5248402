# A region with one availability domain: machines spread over its fault domains. Public machines, and an edge pool.
config:
  oci:region: ap-sydney-1
  slipway:cloud: oci
  slipway:kubernetes:
    version: "1.35.4"
  slipway:oci:
    tenancyId: ocid1.tenancy.oc1..example
    compartmentId: ocid1.compartment.oc1..example
    icmpFrom: [203.0.113.0/24]
    groups:
      general: {volumeGiB: 200}
  slipway:network:
    publicMachines: true
    nodePortsFrom: [203.0.113.0/24]
  slipway:api:
    access: public
    allowFrom: [203.0.113.0/24]
  slipway:ssh:
    allowFrom: [203.0.113.0/24]
  slipway:nodePools:
    general: {min: 2, max: 10}
    edge: {count: 1, size: small, edge: true}
