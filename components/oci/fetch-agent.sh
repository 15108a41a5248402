#!/bin/sh
# Downloads the agent to $1 as the instance itself. Every try takes a new token, which knows the dynamic groups of that moment.
set -eu
to=$1
work=$(mktemp -d)
trap '[ $? = 0 ] || sleep 5; rm -rf "$work"' EXIT
cd "$work"
for file in cert key intermediate; do
  curl -fsS --noproxy '*' -m 10 -H 'Authorization: Bearer Oracle' -o $file "http://169.254.169.254/opc/v2/identity/$file.pem"
done
bare() { grep -v -e ----- | tr -d '\r\n'; }
# signed KEY KEY-ID METHOD HOST PATH [HEADER...] writes the options with which curl sends that request.
signed() {
  key=$1 id=$2 method=$3 host=$4 path=$5
  shift 5
  set -- "date: $(LC_ALL=C date -u '+%a, %d %b %Y %T GMT')" "$@"
  text=$(printf '%s\n' "(request-target): $method $path" "$@")
  signature=$(printf %s "$text" | openssl dgst -sha256 -sign "$key" | base64 -w0)
  names=$(printf '%s\n' "$text" | cut -d: -f1 | paste -sd ' ')
  printf 'header = "%s"\n' "$@"
  printf 'url = "https://%s%s"\n' "$host" "$path"
  printf 'header = "Authorization: Signature version=\\"1\\",headers=\\"%s\\",keyId=\\"%s\\",algorithm=\\"rsa-sha256\\",signature=\\"%s\\""\n' "$names" "$id" "$signature"
}
openssl genrsa -out session 2048
printf '{"certificate":"%s","publicKey":"%s","intermediateCertificates":["%s"],"fingerprintAlgorithm":"SHA256"}' \
  "$(bare <cert)" "$(openssl pkey -in session -pubout | bare)" "$(openssl x509 -in intermediate | bare)" >body
fingerprint=$(openssl x509 -in cert -noout -sha256 -fingerprint | cut -d= -f2 | tr A-F a-f)
signed key "@TENANCY@/fed-x509-sha256/$fingerprint" post @AUTH@ /v1/x509 "content-length: $(wc -c <body)" 'content-type: application/json' \
  "x-content-sha256: $(openssl dgst -sha256 -binary body | base64 -w0)" >request
curl -fsS -m 30 -K request --data-binary @body -o answer
signed session "ST\$$(sed -n 's/.*"token" *: *"\([^"]*\)".*/\1/p' answer)" get @STORE@ @AGENT@ 'host: @STORE@' >request
curl -fsS -m 300 -K request -o "$to"
