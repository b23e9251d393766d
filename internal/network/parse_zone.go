package network

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
)

const (
	zoneForms     = "write 222222222222/Z0ABC or 222222222222/db.internal"
	maxDomainName = 253
)

var (
	// An id is one word that starts with a z. What tells it from a name is a digit after that, or its length.
	zoneIDForm = regexp.MustCompile(`^z(\d[0-9a-z]{0,30}|[0-9a-z]{11,31})$`)
	domainForm = regexp.MustCompile(`^[0-9a-z_-]{1,63}(\.[0-9a-z_-]{1,63})*$`)
	// beforeZoneID is what Route 53's answers and ARNs have before an id.
	beforeZoneID = regexp.MustCompile(`(arn:aws[a-z-]*:route53:::|/)?hostedzone/`)
)

func looksLikeZoneID(plain string) bool { return zoneIDForm.MatchString(plain) }

// ParseZoneID reads a hosted zone's id, with or without /hostedzone/ before it.
func ParseZoneID(text string) (ID, error) {
	plain := beforeZoneID.ReplaceAllString(Fold(text), "")
	if !looksLikeZoneID(plain) {
		return "", fmt.Errorf("%s is not a hosted zone's id: write one such as Z0ABC", Quote(text))
	}
	return ID(strings.ToUpper(plain)), nil
}

// ParseZoneRef reads a hosted zone's id, ARN or name, after an optional account.
// A name of one word that could be an id needs its final dot.
func ParseZoneRef(text string) (ZoneRef, error) {
	path := beforeZoneID.ReplaceAllString(Fold(text), "/")
	ref, err := parseZonePath(strings.FieldsFunc(path, func(r rune) bool { return r == '/' }))
	if err != nil {
		return ZoneRef{}, fmt.Errorf("%s is not a hosted zone, because %w: %s", Quote(text), err, zoneForms)
	}
	return ref, nil
}

func parseZonePath(parts []string) (ref ZoneRef, err error) {
	switch len(parts) {
	case 0:
		return ref, errors.New("it is empty")
	case 1:
	case 2:
		if ref.Account, err = ParseAccount(parts[0]); err != nil {
			return ref, errors.New("it does not start with an account's 12 digits")
		}
	default:
		return ref, errors.New("it has too many slashes, and a zone has no region")
	}
	last := Trim(parts[len(parts)-1])
	if looksLikeZoneID(last) {
		ref.ID = ID(strings.ToUpper(last))
		return ref, nil
	}
	ref.Name = ZoneName(last)
	return ref, checkDomainName(ref.Name)
}

// checkDomainName also refuses what was meant as something else. As a name it would match no zone, and so withdraw a live link.
func checkDomainName(name string) error {
	switch {
	case likeAccount.MatchString(name) && !strings.Contains(name, "."):
		return errors.New("an account needs a slash and a zone after it")
	case idForm.MatchString(name) || unitForm.MatchString(name):
		return errors.New("that is the id of something else")
	case len(name) > maxDomainName:
		return fmt.Errorf("a name has at most %d characters", maxDomainName)
	case !domainForm.MatchString(name):
		return errors.New("a name has only letters, digits, dashes and underscores between its dots")
	}
	return nil
}
