package network

import (
	"fmt"
	"net/netip"
	"regexp"
	"slices"
	"strings"
)

var (
	accountForm = regexp.MustCompile(`^(\d{12}|\d{4}-\d{4}-\d{4})$`)
	// The form, not a list of names, so that a new region needs no new release.
	regionForm = regexp.MustCompile(`^([a-z]{2}(-gov|-iso[a-z]?)?|eusc-[a-z]{2})-(central|east|west|(north|south)(east|west)?)-[1-9]\d?$`)
	idForm     = regexp.MustCompile(`^(vpc|subnet|rtb|sg|pcx|tgw|tgw-attach|tgw-rtb|pl|eni|i)-([0-9a-f]{8}|[0-9a-f]{17})$`)
)

// ParseAccount reads 222222222222 or 2222-2222-2222.
func ParseAccount(text string) (Account, error) {
	plain := Fold(text)
	if !accountForm.MatchString(plain) {
		return "", fmt.Errorf("%s is not an account id: write all 12 digits, as in 222222222222 or 2222-2222-2222", Quote(text))
	}
	return Account(strings.ReplaceAll(plain, "-", "")), nil
}

// ParseRegion reads the name of a region of any partition.
func ParseRegion(text string) (Region, error) {
	plain := Fold(text)
	if !regionForm.MatchString(plain) {
		return "", fmt.Errorf("%s is not a region: write one such as us-east-1 or ap-southeast-2", Quote(text))
	}
	return Region(plain), nil
}

// ParseID reads an id of one of the kinds, or of any kind if none is given.
func ParseID(text string, kinds ...Kind) (ID, error) {
	id := ID(Fold(text))
	switch {
	case !idForm.MatchString(string(id)):
		return "", fmt.Errorf("%s is not an id: write %s and 8 or 17 hex digits", Quote(text), prefixes(kinds))
	case !accepts(kinds, id.Kind()):
		return "", fmt.Errorf("%s is the wrong kind of id: write one that starts with %s", Quote(text), prefixes(kinds))
	}
	return id, nil
}

func accepts(kinds []Kind, kind Kind) bool { return len(kinds) == 0 || slices.Contains(kinds, kind) }

func prefixes(kinds []Kind) string {
	if len(kinds) == 0 {
		return "a prefix such as vpc-"
	}
	names := make([]string, len(kinds))
	for i, kind := range kinds {
		names[i] = string(kind) + "-"
	}
	return strings.Join(names, " or ")
}

// ParseRange reads an IPv4 or IPv6 range that has no host bits set.
func ParseRange(text string) (netip.Prefix, error) {
	prefix, err := netip.ParsePrefix(Trim(text))
	switch {
	case err != nil || prefix.Addr().Is4In6():
		return netip.Prefix{}, fmt.Errorf("%s is not a range: write one such as 10.2.0.0/20 or 2001:db8::/56", Quote(text))
	case prefix != prefix.Masked():
		return netip.Prefix{}, fmt.Errorf("%s has host bits set: write %s", Quote(text), prefix.Masked())
	}
	return prefix, nil
}
