- inputs:
    apiVersion: v1
    data:
      images: |
        111111111111.dkr.ecr.eu-west-1.amazonaws.com/prod-824d80d/quay.io/cilium/cilium:v1.20.0
        111111111111.dkr.ecr.eu-west-1.amazonaws.com/prod-824d80d/quay.io/cilium/operator-generic:v1.20.0
        111111111111.dkr.ecr.eu-west-1.amazonaws.com/prod-824d80d/docker.io/library/traefik:v3.7.11
        111111111111.dkr.ecr.eu-west-1.amazonaws.com/prod-824d80d/quay.io/jetstack/cert-manager-controller:v1.21.1
        111111111111.dkr.ecr.eu-west-1.amazonaws.com/prod-824d80d/quay.io/jetstack/cert-manager-webhook:v1.21.1
        111111111111.dkr.ecr.eu-west-1.amazonaws.com/prod-824d80d/quay.io/jetstack/cert-manager-cainjector:v1.21.1
        111111111111.dkr.ecr.eu-west-1.amazonaws.com/prod-824d80d/quay.io/jetstack/cert-manager-startupapicheck:v1.21.1
        111111111111.dkr.ecr.eu-west-1.amazonaws.com/prod-824d80d/quay.io/jetstack/cert-manager-acmesolver:v1.21.1
        111111111111.dkr.ecr.eu-west-1.amazonaws.com/prod-824d80d/public.ecr.aws/ebs-csi-driver/aws-ebs-csi-driver:v1.64.0
        111111111111.dkr.ecr.eu-west-1.amazonaws.com/prod-824d80d/public.ecr.aws/csi-components/csi-attacher:v4.12.0-eksbuild.5
        111111111111.dkr.ecr.eu-west-1.amazonaws.com/prod-824d80d/public.ecr.aws/csi-components/livenessprobe:v2.19.0-eksbuild.5
        111111111111.dkr.ecr.eu-west-1.amazonaws.com/prod-824d80d/public.ecr.aws/csi-components/csi-node-driver-registrar:v2.17.0-eksbuild.5
        111111111111.dkr.ecr.eu-west-1.amazonaws.com/prod-824d80d/public.ecr.aws/csi-components/csi-provisioner:v6.3.0-eksbuild.4
        111111111111.dkr.ecr.eu-west-1.amazonaws.com/prod-824d80d/public.ecr.aws/csi-components/csi-resizer:v2.2.1-eksbuild.3
        111111111111.dkr.ecr.eu-west-1.amazonaws.com/prod-824d80d/public.ecr.aws/csi-components/csi-snapshotter:v8.6.0-eksbuild.5
        111111111111.dkr.ecr.eu-west-1.amazonaws.com/prod-824d80d/ghcr.io/headlamp-k8s/headlamp:v0.45.0
        111111111111.dkr.ecr.eu-west-1.amazonaws.com/prod-824d80d/registry.k8s.io/metrics-server/metrics-server:v0.8.1
        111111111111.dkr.ecr.eu-west-1.amazonaws.com/prod-824d80d/registry.k8s.io/autoscaling/cluster-autoscaler:v1.36.1
    kind: ConfigMap
    metadata:
      name: addon-images
      namespace: kube-system
  name: addon-images
  type: ""
- inputs:
    chart: https://github.com/kubernetes-sigs/aws-ebs-csi-driver/releases/download/helm-chart-aws-ebs-csi-driver-2.64.0/aws-ebs-csi-driver-2.64.0.tgz
    createNamespace: true
    maxHistory: 10
    name: aws-ebs-csi-driver
    namespace: kube-system
    resetValues: true
    skipAwait: true
    timeout: 600
    values:
      controller:
        k8sTagClusterId: prod
        nodeSelector:
          node-role.kubernetes.io/control-plane: ""
        podAnnotations:
          slipway.io/authority: caaa5802261adc49
        region: eu-west-1
        replicaCount: 2
        tolerations:
        - key: node-role.kubernetes.io/control-plane
          operator: Exists
        updateStrategy:
          rollingUpdate:
            maxSurge: 0
      image:
        repository: 111111111111.dkr.ecr.eu-west-1.amazonaws.com/prod-824d80d/public.ecr.aws/ebs-csi-driver/aws-ebs-csi-driver
      node:
        enableWindows: false
        metadataSources: kubernetes
        podAnnotations:
          slipway.io/authority: caaa5802261adc49
      sidecars:
        attacher:
          image:
            repository: 111111111111.dkr.ecr.eu-west-1.amazonaws.com/prod-824d80d/public.ecr.aws/csi-components/csi-attacher
        livenessProbe:
          image:
            repository: 111111111111.dkr.ecr.eu-west-1.amazonaws.com/prod-824d80d/public.ecr.aws/csi-components/livenessprobe
        nodeDriverRegistrar:
          image:
            repository: 111111111111.dkr.ecr.eu-west-1.amazonaws.com/prod-824d80d/public.ecr.aws/csi-components/csi-node-driver-registrar
        provisioner:
          image:
            repository: 111111111111.dkr.ecr.eu-west-1.amazonaws.com/prod-824d80d/public.ecr.aws/csi-components/csi-provisioner
        resizer:
          image:
            repository: 111111111111.dkr.ecr.eu-west-1.amazonaws.com/prod-824d80d/public.ecr.aws/csi-components/csi-resizer
        snapshotter:
          image:
            repository: 111111111111.dkr.ecr.eu-west-1.amazonaws.com/prod-824d80d/public.ecr.aws/csi-components/csi-snapshotter
  name: addons-aws-ebs-csi-driver
  type: kubernetes:helm.sh/v3:Release
- inputs:
    chart: https://charts.jetstack.io/charts/cert-manager-v1.21.1.tgz
    createNamespace: true
    maxHistory: 10
    name: cert-manager
    namespace: cert-manager
    resetValues: true
    skipAwait: false
    timeout: 600
    values:
      cainjector:
        podAnnotations:
          slipway.io/authority: caaa5802261adc49
        tolerations: []
      config:
        gatewayAPI:
          enabled: true
      crds:
        enabled: true
      imageRegistry: 111111111111.dkr.ecr.eu-west-1.amazonaws.com/prod-824d80d/quay.io
      ingressShim:
        defaultIssuerKind: ClusterIssuer
        defaultIssuerName: letsencrypt
      podAnnotations:
        slipway.io/authority: caaa5802261adc49
      startupapicheck:
        tolerations: []
      tolerations: []
      webhook:
        podAnnotations:
          slipway.io/authority: caaa5802261adc49
        tolerations: []
  name: addons-cert-manager
  type: kubernetes:helm.sh/v3:Release
- inputs:
    chart: https://helm.cilium.io/cilium-1.20.0.tgz
    createNamespace: true
    maxHistory: 10
    name: cilium
    namespace: kube-system
    resetValues: true
    skipAwait: false
    timeout: 600
    values:
      cni:
        chainingMode: portmap
      envoy:
        enabled: false
      image:
        repository: 111111111111.dkr.ecr.eu-west-1.amazonaws.com/prod-824d80d/quay.io/cilium/cilium
      ipam:
        mode: kubernetes
      k8sServiceHost: 127.0.0.1
      k8sServicePort: 7445
      operator:
        image:
          repository: 111111111111.dkr.ecr.eu-west-1.amazonaws.com/prod-824d80d/quay.io/cilium/operator
        podAnnotations:
          slipway.io/authority: caaa5802261adc49
        replicas: 2
        rollOutPods: true
      podAnnotations:
        slipway.io/authority: caaa5802261adc49
      rollOutCiliumPods: true
  name: addons-cilium
  type: kubernetes:helm.sh/v3:Release
- inputs:
    chart: https://github.com/kubernetes/autoscaler/releases/download/cluster-autoscaler-chart-9.59.0/cluster-autoscaler-9.59.0.tgz
    createNamespace: true
    maxHistory: 10
    name: cluster-autoscaler
    namespace: kube-system
    resetValues: true
    skipAwait: false
    timeout: 600
    values:
      autoscalingGroups:
      - maxSize: 9
        minSize: 1
        name: prod-general-824d80d
      - maxSize: 2
        minSize: 0
        name: prod-gpu-824d80d
      awsRegion: eu-west-1
      cloudProvider: aws
      fullnameOverride: cluster-autoscaler
      hostNetwork: true
      image:
        repository: 111111111111.dkr.ecr.eu-west-1.amazonaws.com/prod-824d80d/registry.k8s.io/autoscaling/cluster-autoscaler
        tag: v1.36.1
      nodeSelector:
        node-role.kubernetes.io/control-plane: ""
      podAnnotations:
        slipway.io/authority: caaa5802261adc49
      tolerations:
      - key: node-role.kubernetes.io/control-plane
        operator: Exists
      updateStrategy:
        type: Recreate
  name: addons-cluster-autoscaler
  type: kubernetes:helm.sh/v3:Release
- inputs:
    apiVersion: apps/v1
    kind: Deployment
    metadata:
      annotations:
        slipway.io/revision: <nil>
      name: ebs-csi-controller
      namespace: kube-system
    spec:
      template:
        spec:
          hostNetwork: true
  name: addons-ebs-csi-controller
  type: kubernetes:apps/v1:DeploymentPatch
- inputs:
    allowVolumeExpansion: true
    apiVersion: storage.k8s.io/v1
    kind: StorageClass
    metadata:
      annotations:
        storageclass.kubernetes.io/is-default-class: "true"
      name: gp3
    parameters:
      encrypted: "true"
      tagSpecification_2: 'team=a: b'
      type: gp3
    provisioner: ebs.csi.aws.com
    reclaimPolicy: Retain
    volumeBindingMode: WaitForFirstConsumer
  name: addons-gp3
  type: kubernetes:storage.k8s.io/v1:StorageClass
- inputs:
    chart: https://github.com/kubernetes-sigs/headlamp/releases/download/headlamp-helm-0.45.0/headlamp-0.45.0.tgz
    createNamespace: true
    maxHistory: 10
    name: headlamp
    namespace: headlamp
    resetValues: true
    skipAwait: false
    timeout: 600
    values:
      clusterRoleBinding:
        create: false
      image:
        registry: 111111111111.dkr.ecr.eu-west-1.amazonaws.com/prod-824d80d/ghcr.io
      podAnnotations:
        slipway.io/authority: caaa5802261adc49
      tolerations: []
  name: addons-headlamp
  type: kubernetes:helm.sh/v3:Release
- inputs:
    apiVersion: cert-manager.io/v1
    kind: ClusterIssuer
    metadata:
      name: letsencrypt
    spec:
      acme:
        email: ops@example.com
        privateKeySecretRef:
          name: letsencrypt
        server: https://acme-v02.api.letsencrypt.org/directory
        solvers:
        - http01:
            ingress:
              ingressClassName: traefik
              podTemplate:
                spec:
                  tolerations: []
              serviceType: ClusterIP
  name: addons-letsencrypt
  type: kubernetes:cert-manager.io/v1:ClusterIssuer
- inputs:
    chart: https://github.com/kubernetes-sigs/metrics-server/releases/download/metrics-server-helm-chart-3.13.1/metrics-server-3.13.1.tgz
    createNamespace: true
    maxHistory: 10
    name: metrics-server
    namespace: kube-system
    resetValues: true
    skipAwait: false
    timeout: 600
    values:
      apiService:
        insecureSkipTLSVerify: false
      image:
        repository: 111111111111.dkr.ecr.eu-west-1.amazonaws.com/prod-824d80d/registry.k8s.io/metrics-server/metrics-server
      podAnnotations:
        slipway.io/authority: caaa5802261adc49
      tls:
        clusterDomain: cluster.local
        helm:
          certDurationDays: 3650
        type: helm
      tolerations: []
  name: addons-metrics-server
  type: kubernetes:helm.sh/v3:Release
- inputs:
    apiVersion: admissionregistration.k8s.io/v1
    kind: MutatingAdmissionPolicy
    metadata:
      name: slipway-roles
    spec:
      failurePolicy: Fail
      matchConditions:
      - expression: request.namespace + "/" + object.spec.?serviceAccountName.orValue("")
          in {"apps/web":"addons-account-apps/web"}
        name: has-role
      matchConstraints:
        resourceRules:
        - apiGroups:
          - ""
          apiVersions:
          - v1
          operations:
          - CREATE
          resources:
          - pods
      mutations:
      - jsonPatch:
          expression: |-
            (has(object.spec.volumes) ? [] : [JSONPatch{op: "add", path: "/spec/volumes", value: []}]) + (object.spec.?volumes.orValue([]).exists(v, v.name == "aws-token") ? [] : [JSONPatch{op: "add", path: "/spec/volumes/-",
              value: {"name": dyn("aws-token"), "projected": dyn({"sources": [{"serviceAccountToken": {"path": "token", "audience": string(variables.audience)}}]})}}])
        patchType: JSONPatch
      - applyConfiguration:
          expression: |-
            Object{spec: Object.spec{
              containers: object.spec.containers.map(c, Object.spec.containers{
                name: c.name,
                volumeMounts: [Object.spec.containers.volumeMounts{name: "aws-token", mountPath: "/var/run/secrets/aws", readOnly: true}],
                env: variables.names.filter(n, !c.?env.orValue([]).exists(e, e.name == n)).map(n, Object.spec.containers.env{name: n, value: variables.env[n]})}),
              initContainers: object.spec.?initContainers.orValue([]).map(c, Object.spec.initContainers{
                name: c.name,
                volumeMounts: [Object.spec.initContainers.volumeMounts{name: "aws-token", mountPath: "/var/run/secrets/aws", readOnly: true}],
                env: variables.names.filter(n, !c.?env.orValue([]).exists(e, e.name == n)).map(n, Object.spec.initContainers.env{name: n, value: variables.env[n]})})}}
        patchType: ApplyConfiguration
      reinvocationPolicy: IfNeeded
      variables:
      - expression: '{"apps/web":"addons-account-apps/web"}'
        name: roles
      - expression: '"eu-west-1"'
        name: region
      - expression: '"sts.amazonaws.com"'
        name: audience
      - expression: |-
          {"AWS_ROLE_ARN": string(variables.roles[request.namespace + "/" + object.spec.serviceAccountName]),
           "AWS_WEB_IDENTITY_TOKEN_FILE": "/var/run/secrets/aws/token", "AWS_STS_REGIONAL_ENDPOINTS": "regional",
           "AWS_REGION": string(variables.region), "AWS_DEFAULT_REGION": string(variables.region)}
        name: env
      - expression: '["AWS_ROLE_ARN", "AWS_WEB_IDENTITY_TOKEN_FILE", "AWS_STS_REGIONAL_ENDPOINTS",
          "AWS_REGION", "AWS_DEFAULT_REGION"]'
        name: names
  name: addons-slipway-roles
  type: kubernetes:admissionregistration.k8s.io/v1:MutatingAdmissionPolicy
- inputs:
    apiVersion: admissionregistration.k8s.io/v1
    kind: MutatingAdmissionPolicyBinding
    metadata:
      name: slipway-roles
    spec:
      policyName: slipway-roles
  name: addons-slipway-roles
  type: kubernetes:admissionregistration.k8s.io/v1:MutatingAdmissionPolicyBinding
- inputs:
    chart: https://traefik.github.io/charts/traefik/traefik-40.1.0.tgz
    createNamespace: true
    maxHistory: 10
    name: traefik
    namespace: traefik
    resetValues: true
    skipAwait: false
    timeout: 600
    values:
      deployment:
        podAnnotations:
          slipway.io/authority: caaa5802261adc49
        replicas: 2
      gateway:
        listeners:
          web:
            namespacePolicy:
              from: All
      global:
        checkNewVersion: false
      image:
        registry: 111111111111.dkr.ecr.eu-west-1.amazonaws.com/prod-824d80d/docker.io
        repository: library/traefik
        tag: v3.7.11
      podDisruptionBudget:
        enabled: true
        maxUnavailable: 1
      priorityClassName: system-cluster-critical
      providers:
        kubernetesGateway:
          enabled: true
      service:
        annotations:
          service.beta.kubernetes.io/aws-load-balancer-cross-zone-load-balancing-enabled: "true"
          service.beta.kubernetes.io/aws-load-balancer-type: nlb
        spec:
          loadBalancerSourceRanges:
          - 198.51.100.0/24
      tolerations: []
      topologySpreadConstraints:
      - labelSelector:
          matchLabels:
            app.kubernetes.io/name: traefik
        maxSkew: 1
        topologyKey: kubernetes.io/hostname
        whenUnsatisfiable: ScheduleAnyway
      versionOverride: v3.7.1
  name: addons-traefik
  type: kubernetes:helm.sh/v3:Release
