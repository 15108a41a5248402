#!/bin/sh
# Renews the cluster's login to ECR, which lasts twelve hours, once it is six hours old.
# Usage: login.sh REGISTRY FIRST, where FIRST is when the first login was made, in seconds since 1970.
set -eu
secret=$(oc -n openshift-config get secret pull-secret -o json)
made=$(printf %s "$secret" | jq -r --arg first "$2" '.metadata.annotations["slipway.io/login"] // $first')
now=$(date +%s)
[ $((now - made)) -ge 21600 ] || exit 0

login=$(jq -n --arg image "$1/release" '{apiVersion: "credentialprovider.kubelet.k8s.io/v1", kind: "CredentialProviderRequest", $image}' |
	ecr-credential-provider | jq -r '.auth[] | "\(.username):\(.password)" | @base64')
[ -n "$login" ]
printf %s "$secret" | login=$login jq --arg registry "$1" --arg now "$now" '.metadata.annotations["slipway.io/login"] = $now |
	.data[".dockerconfigjson"] |= (@base64d | fromjson | .auths[$registry] = {auth: env.login} | tojson | @base64)' | oc replace -f -
