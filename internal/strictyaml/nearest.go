package strictyaml

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agext/levenshtein"
)

// maxListed is how many known words a message lists.
const maxListed = 24

// Nearest returns the known word that the given one was probably meant as. Letter case aside, a short word
// may have one slip and a long one two. If no word is that close, or two are equally close, there is none.
func Nearest(word string, known []string) (nearest string, found bool) {
	const longFrom = 8
	fewest, ties := 0, 0
	for _, candidate := range known {
		allowed := 1
		if min(len(word), len(candidate)) >= longFrom {
			allowed = 2
		}
		if max(len(word)-len(candidate), len(candidate)-len(word)) > allowed {
			continue
		}
		switch count := slipsBetween(strings.ToLower(word), strings.ToLower(candidate)); {
		case count > allowed:
		case ties == 0 || count < fewest:
			nearest = candidate
			fewest = count
			ties = 1
		case count == fewest:
			ties++
		}
	}
	if ties != 1 {
		return "", false
	}
	return nearest, true
}

// slipsBetween counts the characters that are added, dropped or changed. Two neighbours that are swapped count as one.
func slipsBetween(a, b string) int {
	letters := []rune(a)
	for i := 1; i < len(letters) && a != b; i++ {
		swapped := slices.Clone(letters)
		slices.Reverse(swapped[i-1 : i+1])
		if string(swapped) == b {
			return 1
		}
	}
	return levenshtein.Distance(a, b, nil)
}

// Choices lists known words for a message, and only the first of very many.
func Choices(known []string) string {
	if len(known) > maxListed {
		return fmt.Sprintf("%s and %d more", strings.Join(known[:maxListed], ", "), len(known)-maxListed)
	}
	return strings.Join(known, ", ")
}

// KeyAdvice ends the message about an unknown key: it names the nearest key if there is one, and lists them all.
func KeyAdvice(key string, known []string) string {
	if nearest, found := Nearest(key, known); found {
		return fmt.Sprintf("did you mean %s? The keys here are %s", nearest, Choices(known))
	}
	return "the keys here are " + Choices(known)
}
