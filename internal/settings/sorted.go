package settings

import (
	"iter"
	"maps"
	"slices"
)

// Sorted ranges over a map in the order of its keys, so that problems and resources come in one order.
func Sorted[K ~string, V any](m map[K]V) iter.Seq2[K, V] {
	return func(yield func(K, V) bool) {
		for _, key := range slices.Sorted(maps.Keys(m)) {
			if !yield(key, m[key]) {
				return
			}
		}
	}
}
