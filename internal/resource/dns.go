package resource

import "net/netip"

// DNSRecordToken is the type of a DNSRecord.
const DNSRecordToken = "slipway:dns:Record"

// DNSServer is a server that takes updates by RFC 2136, and the TSIG key that signs them.
type DNSServer struct {
	// Server is host:port.
	Server       string `json:"server"`
	KeyName      string `json:"keyName"`
	KeyAlgorithm string `json:"keyAlgorithm"`
	KeySecret    string `json:"keySecret"`
}

// DNSRecord is an A record.
type DNSRecord struct {
	DNSServer
	Name    string     `json:"name"`
	Address netip.Addr `json:"address"`
	TTL     int        `json:"ttl"`
	// Owner tells this cluster's records from any other's.
	Owner string `json:"owner"`
}
