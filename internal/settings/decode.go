package settings

import (
	"encoding"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Version is a component's version. It is its own type because YAML reads 1.30 as the number 1.3.
type Version string

// Decode fills the struct that target points to from Pulumi's config, which holds scalars as
// text and everything else as JSON. Other namespaces are passed over, unless they look misspelt.
func Decode(config map[string]string, target any, p *Problems) {
	top := map[string]any{}
	for _, full := range slices.Sorted(maps.Keys(config)) {
		namespace, key, _ := strings.Cut(full, ":")
		namespace = strings.ToLower(strings.TrimSpace(namespace))
		if distance := levenshtein.ComputeDistance(namespace, Namespace); distance > 2 {
			continue
		} else if distance > 0 {
			p.Say(key, "is written "+full, "the namespace is %s", Namespace)
			continue
		}
		if _, twice := top[key]; twice {
			p.Say(key, "is given twice", "keep one")
		}
		top[key] = config[full]
		if text := strings.TrimSpace(config[full]); json.Valid([]byte(text)) && (text == "null" || strings.ContainsAny(text[:1], "{[")) {
			var value any
			decoder := json.NewDecoder(strings.NewReader(text))
			decoder.UseNumber()
			_ = decoder.Decode(&value) // checked by json.Valid
			top[key] = value
		}
	}
	decode("", top, reflect.ValueOf(target).Elem(), "", p)
}

func decode(path string, in any, out reflect.Value, tag reflect.StructTag, p *Problems) {
	refuse := func(rule string, args ...any) {
		shown := in
		if _, isText := in.(string); !isText {
			data, _ := json.Marshal(in) // it came from JSON
			shown = json.Number(data)
		}
		if tag.Get("secret") != "" {
			shown = "secret"
		}
		p.Add(path, shown, rule, args...)
	}
	blank := in == nil || in == ""
	if out.Kind() == reflect.Pointer {
		if blank && out.Type().Elem().Kind() != reflect.Struct {
			p.Say(path, "is empty", "give it a value or leave the key out")
			return
		}
		// A pointer is how a number may be zero. One that cannot be read stays unset.
		value := reflect.New(out.Type().Elem())
		if value.Elem().Kind() != reflect.Int || strings.TrimSpace(fmt.Sprint(in)) != "0" {
			decode(path, in, value.Elem(), tag, p)
		}
		if value.Elem().Kind() == reflect.Struct || !p.Has(path) {
			out.Set(value)
		}
		return
	}
	if tree, isTree := out.Addr().Interface().(*Tree); isTree {
		decodeTree(path, in, tree, p)
		return
	}
	_, isText := out.Addr().Interface().(encoding.TextUnmarshaler)
	switch kind := out.Kind(); {
	case kind == reflect.Slice:
		items, isList := in.([]any)
		if !isList && !blank {
			items = []any{in}
		}
		out.Set(reflect.MakeSlice(out.Type(), len(items), len(items)))
		for i, item := range items {
			decode(fmt.Sprintf("%s[%d]", path, i), item, out.Index(i), tag, p)
		}
	case kind == reflect.Map || kind == reflect.Struct && !isText:
		entries, isMap := in.(map[string]any)
		if _, isSwitch := in.(bool); isSwitch && kind == reflect.Struct {
			refuse("write {} for the defaults or keys and values%s, or leave the key out", keysOf(out.Type()))
		} else if !isMap && !blank {
			refuse("it takes keys and values%s", keysOf(out.Type()))
		} else if kind == reflect.Map {
			decodeMap(path, entries, out, tag, p)
		} else {
			decodeStruct(path, entries, out, p)
		}
	case blank:
		p.Say(path, "is empty", "give it a value or leave the key out")
	default:
		if err := decodeScalar(in, out); err != nil {
			refuse("%v", err)
		}
	}
}

func keysOf(t reflect.Type) string {
	if t.Kind() != reflect.Struct || t.NumField() == 0 {
		return ""
	}
	var keys []string
	for _, f := range fields(t) {
		keys = append(keys, f.key)
	}
	return " (" + strings.Join(keys, ", ") + ")"
}

func decodeMap(path string, entries map[string]any, out reflect.Value, tag reflect.StructTag, p *Problems) {
	out.Set(reflect.MakeMap(out.Type()))
	for _, key := range slices.Sorted(maps.Keys(entries)) {
		value := reflect.New(out.Type().Elem()).Elem()
		text, isText := entries[key].(string)
		number, _ := entries[key].(json.Number)
		switch _, err := number.Int64(); {
		case strings.HasSuffix(text, " +0000 UTC"):
			p.Add(join(path, key), text, "YAML read that as a time and has written it anew; put it in quotes")
		case value.Kind() == reflect.String && (isText || entries[key] == nil):
			value.SetString(text) // labels, tags and flags are the user's own text, spaces and all
		case err == nil && tag.Get("numbers") != "":
			value.SetString(number.String())
		default:
			decode(join(path, key), entries[key], value, "", p)
		}
		out.SetMapIndex(reflect.ValueOf(key), value)
	}
}

func decodeStruct(path string, entries map[string]any, out reflect.Value, p *Problems) {
	known, seen := fields(out.Type()), map[string]bool{}
	for _, key := range slices.Sorted(maps.Keys(entries)) {
		if len(known) == 0 {
			p.Say(join(path, key), "is not a known key", "write {} after %s:%s", Namespace, path)
			continue
		}
		distance := func(f field) int {
			return levenshtein.ComputeDistance(strings.ToLower(strings.TrimSpace(key)), strings.ToLower(f.key))
		}
		f := slices.MinFunc(known, func(a, b field) int { return distance(a) - distance(b) })
		switch {
		case strings.Contains(key, "."):
			p.Say(join(path, key), "is not a known key", "nest its parts instead of joining them with a dot")
		case distance(f) > 0:
			p.Say(join(path, key), "is not a known key", "the nearest is %s:%s", Namespace, join(path, f.key))
		case seen[f.key]:
			p.Say(join(path, f.key), "is given twice", "keep one")
		default:
			seen[f.key] = true
			decode(join(path, f.key), entries[key], out.FieldByIndex(f.Index), f.Tag, p)
		}
	}
}
