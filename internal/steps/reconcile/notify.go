package reconcile

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"strings"
	"unicode"

	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/list"
	"github.com/peerage/peerage/internal/plan"
)

// subjectForm matches what a reason is about: quoted text, an id, a range or a number, and a name such as an error code.
var subjectForm = regexp.MustCompile(`"[^"]*"|[\w./:-]*\d[\w/]*|\b[A-Z][a-z]+[A-Z]\w*`)

// causeOf returns the failed read that a reason tells of, as a digest, or "" if there is none.
func causeOf(reason string, failedReads []error) string {
	for _, failure := range failedReads {
		if strings.Contains(reason, failure.Error()) {
			return link.Digest(failure.Error())
		}
	}
	return ""
}

// newsOf returns the cause that people are to be told about, or "". Other words for the same subjects are no news.
func newsOf(last, outcome plan.Outcome, readCause string, refused []link.Refusal) string {
	newSubjects := list.Except(subjectForm.FindAllString(outcome.Reason, -1), subjectForm.FindAllString(last.Reason, -1))
	unchanged := outcome.State == last.State && len(newSubjects) == 0
	if unchanged || !outcome.State.NeedsPerson() {
		return ""
	}
	refusal, _ := list.Find(refused, func(r link.Refusal) bool { return r.Cause != "" })
	return link.Digest(cmp.Or(readCause, refusal.Cause, outcome.Reason))
}

// notify sends a message, unless another link has just sent one about the same cause. If that fails, the sweep's alarm still goes off.
func (t *task) notify(ctx context.Context, cause string) {
	if t.Notify == nil {
		return
	}
	first, err := t.Ledger.FirstToTell(ctx, cause, t.ID, t.BrakeWindow())
	if err == nil && !first {
		return
	}
	subject := fmt.Sprintf("Peerage: %s is %s", t.ID, t.State)
	if err := t.Notify(ctx, subject, t.message(ctx)); err != nil {
		t.log.ErrorContext(ctx, "notification not sent", "error", err.Error())
	}
}

func (t *task) message(ctx context.Context) string {
	names := link.NamesOf(t.key, t.Reason, t.stored.Names, t.Ledger.OrganizationNames(ctx))
	for id, name := range names {
		names[id] = onOneLine(name)
	}
	lines := []string{fmt.Sprintf("%s  %s", t.key.Kind, t.key.Named(names)), "", fmt.Sprintf("%s: %s", t.State, t.Reason)}
	if legend := t.key.Legend(names); legend != "" {
		lines = append(lines, legend)
	}
	lines = append(lines, "", "What led to this: peerage history "+string(t.ID),
		"Other links with the same cause send no message. List them with: peerage status", "")
	return strings.Join(lines, "\n")
}

// onOneLine keeps an owner's text from passing for a line of the message.
func onOneLine(name string) string {
	return strings.Map(func(r rune) rune {
		if !unicode.IsGraphic(r) {
			return '?'
		}
		return r
	}, name)
}
