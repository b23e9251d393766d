package atlas

import (
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"html/template"
	"io"
	"slices"
	"strings"
	"time"
)

var (
	//go:embed page/map.html
	pageSource string
	//go:embed page/map.css
	style string
	//go:embed page/*.js
	scriptFiles embed.FS
)

// scripts are joined into one in this order. They share one scope, and only the last does anything when it loads.
var scripts = []string{
	"dom", "model", "zones", "addresses", "search", "state", "groups", "arrange",
	"lines", "board", "cards", "routing", "wires", "matrix", "steps", "rows", "panel", "main",
}

// Origin says where and when a page was made.
type Origin struct {
	Made time.Time
	// Simulated says that the organization is a sandbox.
	Simulated bool
	// Flags, quoted for a shell, make a peerage command run where the map was made.
	Flags string
}

type page struct {
	Origin
	Data   pageData
	Policy string
	Style  template.CSS
	Script template.JS
}

// pageData is what the script reads. page/model.js has its types.
type pageData struct {
	Map
	Concerns []Concern `json:"concerns"`
	Looks    []look    `json:"looks"`
	// Remarks are the reasons of the edges that are no concern, by their ids.
	Remarks map[string][]Step `json:"remarks"`
	// Program is how a peerage command starts.
	Program string `json:"program"`
}

const olderStack = "The deployed stack is older than this command, so the map has no findings, segments or matrix. Deploy this release, or add --local."

func (m Map) pageData(flags string) pageData {
	if m.Reach.Segments.Cells == nil {
		none := Matrix{Groups: []Group{}, Cells: []Cell{}}
		m.Reach = Reach{Segments: none, Units: none}
		m.Problems = append(slices.Clip(m.Problems), olderStack)
	}
	data := pageData{Map: m, Concerns: m.Concerns(), Looks: looks, Remarks: map[string][]Step{}, Program: strings.TrimSpace("peerage " + flags)}
	for _, e := range m.Edges {
		if e.Reason != "" && !e.isConcern() {
			data.Remarks[e.ID()] = stepsOf(e.Reason)
			runBy(data.Program, data.Remarks[e.ID()])
		}
	}
	for _, concern := range data.Concerns {
		for _, c := range concern.Cases {
			runBy(data.Program, c.Steps)
		}
	}
	return data
}

// runBy makes each peerage command start with the program.
func runBy(program string, steps []Step) {
	for i, step := range steps {
		if arguments, ours := strings.CutPrefix(step.Command, "peerage "); ours {
			steps[i].Command = program + " " + arguments
		}
	}
}

// HTML writes the map as one page, which may load nothing and run only its own script.
func (m Map) HTML(w io.Writer, origin Origin) error {
	t, err := template.New("map").Parse(pageSource)
	if err != nil {
		return err
	}
	script, err := joinScripts()
	if err != nil {
		return err
	}
	return t.Execute(w, page{
		Origin: origin,
		Data:   m.pageData(origin.Flags),
		Policy: "default-src 'none'; base-uri 'none'; form-action 'none'; style-src " + hash(style) + "; script-src " + hash(script),
		Style:  template.CSS(style),
		Script: template.JS(script),
	})
}

func joinScripts() (string, error) {
	var b strings.Builder
	for _, name := range scripts {
		source, err := scriptFiles.ReadFile("page/" + name + ".js")
		if err != nil {
			return "", err
		}
		b.Write(source)
	}
	return b.String(), nil
}

// hash is of the text as a browser parses it, so a checkout with CRLF line ends works too.
func hash(source string) string {
	sum := sha256.Sum256([]byte(strings.ReplaceAll(source, "\r\n", "\n")))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}
