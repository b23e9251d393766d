package intent

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/peerage/peerage/internal/network"
)

// Every key of every resource passes through this file, so nothing in it but spelling.key allocates.

// shortestMisspelt is the length from which a name may be misspelt. One letter away from "dns" is another word.
const shortestMisspelt = 4

var allNames = slices.Concat(onVPC.names, onSubnet.names, onGroup.names)

// spelling is one of our keys, as a key that resembles it was probably meant.
type spelling struct {
	name Name
	// label is as it was typed.
	label string
}

// key returns the key as it should be written.
func (s spelling) key() string {
	if s.label == "" {
		return prefix + ":" + string(s.name)
	}
	return prefix + ":" + string(s.name) + ":" + printable(network.Fold(s.label))
}

// resembles finds the key of ours that a key is, or nearly is. The prefix and the name may each have one slip, and
// any punctuation or none may stand between them: peerage-subnets, peerage/peer, PeerageAllow, peerge:subnet.
// A key such as peerage-status or peerage-owner resembles none, because its second word is not one of our names.
func resembles(key string) (meant spelling, found bool) {
	key = network.Trim(key)
	letters := 0
	for end := range key {
		if letters > len(prefix)+1 {
			break
		}
		if letters >= len(prefix)-1 && withinOneSlip(key[:end], prefix) {
			if meant, found := nameAtStart(key[end:]); found {
				return meant, true
			}
		}
		letters++
	}
	return spelling{}, false
}

// nameAtStart reads what follows the prefix: a name, and perhaps a label.
func nameAtStart(text string) (meant spelling, found bool) {
	word := strings.TrimLeftFunc(text, isSeparator)
	if end := strings.IndexFunc(word, isSeparator); end >= 0 {
		meant.label = strings.TrimLeftFunc(word[end:], isSeparator)
		word = word[:end]
	}
	for _, name := range allNames {
		misspelt := len(name) >= shortestMisspelt && withinOneSlip(word, string(name))
		if misspelt || strings.EqualFold(word, string(name)) {
			meant.name = name
			return meant, true
		}
	}
	return spelling{}, false
}

func isSeparator(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }

// withinOneSlip reports whether a text is a word, but for letter case and at most one
// character that is added, dropped, changed or swapped with the next. The word is in lower-case ASCII.
func withinOneSlip(text, word string) bool {
	for text != "" && word != "" && strings.EqualFold(text[:1], word[:1]) {
		text = text[1:]
		word = word[1:]
	}
	if text == "" || word == "" {
		return utf8.RuneCountInString(text)+len(word) <= 1
	}
	_, size := utf8.DecodeRuneInString(text)
	added := strings.EqualFold(text[size:], word)
	dropped := strings.EqualFold(text, word[1:])
	changed := strings.EqualFold(text[size:], word[1:])
	return added || dropped || changed || startsSwapped(text, word)
}

// startsSwapped reports whether a text is a word with its first two letters swapped.
func startsSwapped(text, word string) bool {
	if len(text) < 2 || len(word) < 2 {
		return false
	}
	return strings.EqualFold(text[:1], word[1:2]) && strings.EqualFold(text[1:2], word[:1]) && strings.EqualFold(text[2:], word[2:])
}
