package settings

import (
	"maps"
	"reflect"
	"slices"
	"strings"
)

// Only refuses and unsets every key that is set in the struct that target points to, unless it is allowed or lies
// below one that is. In an allowed key, * stands for any name of a map. It must run before defaults are filled in.
func Only(target any, allowed []string, p *Problems, rule string) {
	var walk func(path, pattern string, v reflect.Value)
	walk = func(path, pattern string, v reflect.Value) {
		if v.IsZero() || slices.Contains(allowed, pattern) {
			return
		}
		if path != "" && !slices.ContainsFunc(allowed, func(key string) bool { return strings.HasPrefix(key, pattern+".") }) {
			p.Say(path, Set, "%s", rule)
			v.SetZero()
			return
		}
		if v = reflect.Indirect(v); v.Kind() == reflect.Struct {
			for _, f := range fields(v.Type()) {
				walk(join(path, f.key), join(pattern, f.key), v.FieldByIndex(f.Index))
			}
			return
		}
		items := map[string]reflect.Value{}
		for key, item := range v.Seq2() {
			items[key.String()] = reflect.New(item.Type()).Elem()
			items[key.String()].Set(item)
		}
		for _, key := range slices.Sorted(maps.Keys(items)) {
			walk(join(path, key), pattern+".*", items[key])
			v.SetMapIndex(reflect.ValueOf(key), items[key])
		}
	}
	walk("", "", reflect.ValueOf(target).Elem())
}
