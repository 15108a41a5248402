package components

import (
	"net"
	"net/netip"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"
)

// WithPort returns a host, which may have a port already, as host:port, and whether it is one.
func WithPort(text string, usual int) (string, bool) {
	host, port, err := net.SplitHostPort(text)
	if err != nil {
		host, port = text, strconv.Itoa(usual)
	}
	host = strings.TrimSuffix(strings.ToLower(host), ".")
	number, portErr := strconv.ParseUint(port, 10, 16)
	_, addressErr := netip.ParseAddr(host)
	return net.JoinHostPort(host, port), portErr == nil && number > 0 && (addressErr == nil || len(validation.IsDNS1123Subdomain(host)) == 0)
}

// CheckURL reports what keeps text, if it is not empty, from being an HTTPS URL with no login and no query.
func CheckURL(key, text string, p *Problems) { checkURL(key, text, false, p) }
