# OKD with no public address, in a network that someone else manages, with an infra pool. Pulumi needs a route to it.
config:
  aws:region: eu-west-1
  slipway:cloud: aws
  slipway:distribution: okd
  slipway:aws:
    vpc:
      id: vpc-0a1b2c3d4e5f60718
      subnets: [subnet-0a0000000000000a1, subnet-0a0000000000000b1, subnet-0a0000000000000c1]
      fixedSubnets: [subnet-0f0000000000000a1, subnet-0f0000000000000b1, subnet-0f0000000000000c1]
    kmsKey: arn:aws:kms:eu-west-1:123456789012:key/0b1c2d3e-4f50-6172-8394-a5b6c7d8e9f0
  slipway:api:
    access: private
    allowFrom: [192.168.0.0/16]
  slipway:ssh:
    allowFrom: [192.168.10.0/24]
  slipway:dns:
    name: okd.corp.example.com
  slipway:tags: {team: platform}
  slipway:nodePools:
    workers: {count: 4, size: m6i.2xlarge}
    infra: {count: 3, size: m6i.xlarge, taints: ["node-role.kubernetes.io/infra=reserved:NoSchedule"]}
