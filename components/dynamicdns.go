package components

// DynamicDNS names a server that takes updates by RFC 2136, for clouds that have no DNS service.
type DynamicDNS struct {
	Server       string `json:"server" needs:"rfc2136" doc:"The zone's primary server, as host or host:port. It gets records for the API and every machine by RFC 2136."`
	KeyName      string `json:"keyName" needs:"rfc2136" doc:"The name of the TSIG key that signs updates."`
	KeySecret    string `json:"keySecret" needs:"rfc2136" secret:"true" doc:"That key's secret, in base64."`
	KeyAlgorithm string `json:"keyAlgorithm" needs:"rfc2136" enum:"hmac-sha256,hmac-sha384,hmac-sha512,hmac-sha224,hmac-sha1" doc:"That key's algorithm. Default: hmac-sha256."`
	TTLSeconds   int    `json:"ttlSeconds" needs:"rfc2136" min:"1" max:"604800" doc:"How long resolvers may keep the records. Default: 300."`
}
