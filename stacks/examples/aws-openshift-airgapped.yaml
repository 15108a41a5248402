# OKD with no way out. The first update makes a repository in ECR and says how to mirror the release into it.
# For a registry of your own, or a proxy, see slipway:openshift in docs/openshift.md. Pulumi needs a route to the VPC.
config:
  aws:region: us-east-1
  slipway:cloud: aws
  slipway:distribution: okd
  slipway:network:
    airgapped: true
    zones: [us-east-1a, us-east-1b, us-east-1c]
  slipway:api:
    access: private
    allowFrom: [192.168.0.0/16]
  slipway:dns:
    name: okd.corp.example.com
  slipway:nodePools:
    workers: {count: 3, size: m6i.xlarge}
