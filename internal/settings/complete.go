package settings

import (
	"fmt"
	"net/netip"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Cloud is what Complete needs to know of the chosen cloud.
type Cloud struct {
	Name string
	// Features are the values of "needs" tags that it can honour.
	Features []string
}

// Complete fills in the defaults of the struct that target points to, and checks what its tags state.
func Complete(target any, cloud Cloud, p *Problems) {
	completer{cloud, p}.walk("", reflect.ValueOf(target).Elem(), "")
}

type completer struct {
	cloud Cloud
	*Problems
}

var versionPattern = regexp.MustCompile(`^\d+\.\d+\.\d+$`)

func (c completer) walk(path string, v reflect.Value, tag reflect.StructTag) {
	if need := tag.Get("needs"); need != "" && !v.IsZero() && !slices.Contains(c.cloud.Features, need) {
		state := Set
		if value := reflect.Indirect(v); tag.Get("secret") == "" && value.Kind() != reflect.Struct && (value.Kind() != reflect.Map || value.Type().Elem().Kind() != reflect.Struct) {
			state = fmt.Sprint("is ", value)
		}
		c.Say(path, state, "cloud %s cannot honour it; remove it", c.cloud.Name)
		v.SetZero()
		return
	}
	if text := tag.Get("default"); text != "" && v.IsZero() {
		decode(path, text, v, tag, &Problems{}) // also where the given value was refused, so that no check meets a nil
	}
	if v.IsZero() && v.Kind() != reflect.Struct {
		return
	}
	v = reflect.Indirect(v)
	switch value := v.Interface().(type) {
	case Tree:
	case Version:
		if !versionPattern.MatchString(string(value)) {
			c.Add(path, value, `a version has three numbers, such as "1.34.3"`)
		}
	case netip.Prefix:
		if value.IsValid() && !value.Addr().Is4() {
			c.Add(path, value, "only IPv4 is supported")
		} else if value != value.Masked() {
			c.Add(path, value, "that is an address inside a range; write %s for the range or %s/32 for the address", value.Masked(), value.Addr())
		}
	case netip.Addr:
		if value.IsValid() && !value.Is4() {
			c.Add(path, value, "only IPv4 is supported")
		}
	case int:
		low, _ := strconv.Atoi(tag.Get("min")) // no tag, no negative numbers
		if high, err := strconv.Atoi(tag.Get("max")); err == nil && (value < low || value > high) {
			c.Add(path, value, "use %d to %d", low, high)
		} else if value < low {
			c.Add(path, value, "use %d or more", low)
		}
	case string:
		if enum := tag.Get("enum"); enum != "" {
			v.SetString(strings.ToLower(value))
			if options := strings.Split(enum, ","); !slices.Contains(options, v.String()) {
				c.Add(path, value, "use one of %s", strings.Join(options, ", "))
			}
		}
	default:
		c.descend(path, v)
	}
}

func (c completer) descend(path string, v reflect.Value) {
	switch v.Kind() {
	case reflect.Struct:
		for _, f := range fields(v.Type()) {
			c.walk(join(path, f.key), v.FieldByIndex(f.Index), f.Tag)
		}
	case reflect.Slice:
		for i := range v.Len() {
			c.walk(fmt.Sprintf("%s[%d]", path, i), v.Index(i), "")
		}
	case reflect.Map:
		keys := v.MapKeys()
		slices.SortFunc(keys, func(a, b reflect.Value) int { return strings.Compare(a.String(), b.String()) })
		for _, key := range keys {
			item := reflect.New(v.Type().Elem()).Elem()
			item.Set(v.MapIndex(key))
			c.walk(join(path, key.String()), item, "")
			v.SetMapIndex(key, item)
		}
	}
}
