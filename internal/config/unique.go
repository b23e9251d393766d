package config

import (
	"fmt"
	"slices"

	"github.com/peerage/peerage/internal/strictyaml"
)

// values reads a list of scalars, and drops repeats.
func values[T any](n strictyaml.Node, parse func(string) (T, error)) []T {
	return Unique(strictyaml.Each(n, func(item strictyaml.Node) T { return strictyaml.Value(item, parse) }))
}

// Unique drops each item that prints like an earlier one.
func Unique[T any](items []T) []T {
	seen := map[string]bool{}
	return slices.DeleteFunc(items, func(item T) bool {
		key := fmt.Sprint(item)
		repeat := seen[key]
		seen[key] = true
		return repeat
	})
}
