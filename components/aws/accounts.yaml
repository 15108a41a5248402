# Gives the pods of a service account with a role a token for STS, and the variables by which AWS's SDKs find it.
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingAdmissionPolicy
metadata: {name: slipway-roles}
spec:
  failurePolicy: Fail
  reinvocationPolicy: IfNeeded
  matchConstraints:
    resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods]}]
  matchConditions:
    - {name: has-role, expression: $HAS_ROLE}
  variables:
    - {name: roles, expression: $ROLES}
    - {name: region, expression: $REGION}
    - {name: audience, expression: $AUDIENCE}
    - name: env
      expression: >-
        {"AWS_ROLE_ARN": string(variables.roles[request.namespace + "/" + object.spec.serviceAccountName]),
         "AWS_WEB_IDENTITY_TOKEN_FILE": "/var/run/secrets/aws/token", "AWS_STS_REGIONAL_ENDPOINTS": "regional",
         "AWS_REGION": string(variables.region), "AWS_DEFAULT_REGION": string(variables.region)}
    - name: names
      expression: '["AWS_ROLE_ARN", "AWS_WEB_IDENTITY_TOKEN_FILE", "AWS_STS_REGIONAL_ENDPOINTS", "AWS_REGION", "AWS_DEFAULT_REGION"]'
  mutations:
    - patchType: JSONPatch
      jsonPatch:
        expression: >-
          (has(object.spec.volumes) ? [] : [JSONPatch{op: "add", path: "/spec/volumes", value: []}]) +
          (object.spec.?volumes.orValue([]).exists(v, v.name == "aws-token") ? [] : [JSONPatch{op: "add", path: "/spec/volumes/-",
            value: {"name": dyn("aws-token"), "projected": dyn({"sources": [{"serviceAccountToken": {"path": "token", "audience": string(variables.audience)}}]})}}])
    - patchType: ApplyConfiguration
      applyConfiguration:
        expression: >-
          Object{spec: Object.spec{
            containers: object.spec.containers.map(c, Object.spec.containers{
              name: c.name,
              volumeMounts: [Object.spec.containers.volumeMounts{name: "aws-token", mountPath: "/var/run/secrets/aws", readOnly: true}],
              env: variables.names.filter(n, !c.?env.orValue([]).exists(e, e.name == n)).map(n, Object.spec.containers.env{name: n, value: variables.env[n]})}),
            initContainers: object.spec.?initContainers.orValue([]).map(c, Object.spec.initContainers{
              name: c.name,
              volumeMounts: [Object.spec.initContainers.volumeMounts{name: "aws-token", mountPath: "/var/run/secrets/aws", readOnly: true}],
              env: variables.names.filter(n, !c.?env.orValue([]).exists(e, e.name == n)).map(n, Object.spec.initContainers.env{name: n, value: variables.env[n]})})}}
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingAdmissionPolicyBinding
metadata: {name: slipway-roles}
spec: {policyName: slipway-roles}
