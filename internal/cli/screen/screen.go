// Package screen writes lines for people, and keeps users' text from acting on their terminal.
package screen

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"

	"github.com/mattn/go-isatty"

	"github.com/peerage/peerage/internal/link"
)

// Screen is standard output or standard error. As an io.Writer it passes bytes on unchanged.
type Screen struct {
	w                io.Writer
	terminal, colour bool
	err              error
}

// New returns a screen that has colour only if w is a terminal and NO_COLOR is not set.
func New(w io.Writer) *Screen {
	file, ok := w.(*os.File)
	terminal := ok && isatty.IsTerminal(file.Fd()) && os.Getenv("TERM") != "dumb"
	return &Screen{w: w, terminal: terminal, colour: terminal && os.Getenv("NO_COLOR") == ""}
}

// Terminal reports whether a line can be drawn over.
func (s *Screen) Terminal() bool { return s.terminal }

// Err returns the first write that failed.
func (s *Screen) Err() error { return s.err }

func (s *Screen) Write(data []byte) (n int, err error) {
	if s.err == nil {
		n, s.err = s.w.Write(data)
	}
	return n, s.err
}

// Printf is fmt.Printf, except that every argument is made Safe, and a Styled one gets its colour.
func (s *Screen) Printf(format string, args ...any) {
	fields := make([]any, len(args))
	for i, arg := range args {
		if fields[i] = arg; !isInt(arg) { // an int may be a width
			fields[i] = field{arg, s.colour}
		}
	}
	_, _ = fmt.Fprintf(s, format, fields...) // Err has it
}

func isInt(value any) bool {
	_, is := value.(int)
	return is
}

// Linef is Printf with a newline.
func (s *Screen) Linef(format string, args ...any) { s.Printf(format+"\n", args...) }

// JSON writes an indented document in which every character that Safe would escape is escaped.
func (s *Screen) JSON(document any) error {
	var text, safe strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(document); err != nil {
		return err
	}
	for _, r := range text.String() {
		if r == '\n' || unicode.IsGraphic(r) {
			safe.WriteRune(r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(&safe, `\u%04x`, unit)
		}
	}
	_, err := io.WriteString(s, safe.String())
	return err
}

// Safe returns text as one line, with control and invisible characters spelt out.
func Safe(text string) string {
	var safe strings.Builder
	for _, r := range text {
		if unicode.IsGraphic(r) {
			safe.WriteRune(r)
		} else {
			safe.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
	}
	return safe.String()
}

// Style is a colour or a weight.
type Style string

// The styles, as ANSI codes.
const (
	Plain  Style = ""
	Bold   Style = "1"
	Dim    Style = "2"
	Red    Style = "31"
	Green  Style = "32"
	Yellow Style = "33"
	Cyan   Style = "36"
)

// Styled is text with a style, for the %s of Printf and Linef.
type Styled struct {
	style Style
	text  string
}

// Of gives text the style.
func (s Style) Of(text string) Styled { return Styled{s, text} }

func (s Styled) String() string { return s.text }

// State returns a link's state in its colour.
func State(state link.State) Styled {
	style := Plain
	switch state {
	case link.Working, link.Waiting, link.Removing:
		style = Cyan
	case link.Connected:
		style = Green
	case link.Removed:
		style = Dim
	case link.Degraded, link.NeedsApproval:
		style = Yellow
	case link.Denied, link.Blocked:
		style = Red
	}
	return style.Of(string(state))
}

// Count returns "1 link" or "2 links".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}

type field struct {
	value  any
	colour bool
}

// Format implements fmt.Formatter. Padding comes before colour, so that columns line up.
func (f field) Format(out fmt.State, verb rune) {
	text := Safe(fmt.Sprintf(fmt.FormatString(out, verb), f.value))
	if styled, ok := f.value.(Styled); ok && f.colour && styled.style != Plain {
		text = "\x1b[" + string(styled.style) + "m" + text + "\x1b[0m"
	}
	_, _ = io.WriteString(out, text) // fmt's own buffer takes every write
}
