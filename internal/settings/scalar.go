package settings

import (
	"encoding"
	"encoding/json"
	"errors"
	"fmt"
	"net/netip"
	"reflect"
	"strconv"
	"strings"
)

func decodeScalar(in any, out reflect.Value) error {
	if kind := reflect.TypeOf(in).Kind(); kind == reflect.Map || kind == reflect.Slice {
		return errors.New("it takes a single value")
	}
	text := strings.TrimSpace(fmt.Sprint(in))
	_, isNumber := in.(json.Number)
	switch target := out.Addr().Interface().(type) {
	case *Version:
		if isNumber {
			return errors.New(`that is a number, and a version is text with three parts; write it in full and in quotes, such as "1.34.3"`)
		}
		*target = Version(strings.TrimPrefix(strings.ToLower(text), "v"))
	case *netip.Prefix:
		prefix, err := netip.ParsePrefix(text)
		if err != nil {
			return errors.New("use an address range, such as 203.0.113.0/24, or 203.0.113.7/32 for one address")
		}
		*target = prefix
	case *netip.Addr:
		if target.UnmarshalText([]byte(text)) != nil {
			return errors.New("use an IP address, such as 10.0.0.10")
		}
	case encoding.TextUnmarshaler:
		if err := target.UnmarshalText([]byte(strings.ToLower(strings.ReplaceAll(text, " ", "")))); err != nil {
			return err
		} else if out.IsZero() {
			return errors.New("it must be above zero; leave the key out for the default")
		}
	case *bool:
		value, ok := map[string]bool{"true": true, "yes": true, "on": true, "false": false, "no": false, "off": false}[strings.ToLower(text)]
		if !ok {
			return errors.New("use true or false")
		}
		*target = value
	case *int:
		n, err := strconv.Atoi(text)
		if err != nil {
			return errors.New("use a whole number, in digits alone")
		} else if n == 0 {
			return errors.New("it must be above zero; leave the key out for the default")
		}
		*target = n
	default:
		if isNumber { // 1.0 has become 1, and 010 has become 8
			return errors.New("YAML read that as a number and may have changed its digits; put it in quotes")
		}
		out.SetString(text)
	}
	return nil
}
