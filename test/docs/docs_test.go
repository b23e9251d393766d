// Package docs holds the README and docs/ to the product.
package docs

import (
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/peerage/peerage/internal/cli"
	"github.com/peerage/peerage/internal/config"
	"github.com/peerage/peerage/internal/intent"
	"github.com/peerage/peerage/internal/local"
)

var update = flag.Bool("update", false, "rewrite the generated blocks")

func read(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// expectBlock checks the code block that follows a page's <!-- name --> marker.
func expectBlock(t *testing.T, path, name, content string) {
	t.Helper()
	old := read(t, path)
	at := regexp.MustCompile("(?s)<!-- " + name + " -->\n```\\w+\n(.*?)```").FindStringSubmatchIndex(old)
	if at == nil {
		t.Fatalf("%s has no %s block", path, name)
	}
	text := old[:at[2]] + content + old[at[3]:]
	if *update {
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	} else if text != old {
		t.Errorf("%s is out of date. Run: go test ./test/docs -update", path)
	}
}

func TestTheREADMEShowsTheRealDemo(t *testing.T) {
	var demo strings.Builder
	if status := cli.Run(t.Context(), []string{"demo"}, nil, &demo, &demo); status != 0 {
		t.Fatal(demo.String())
	}
	expectBlock(t, "../../README.md", "demo", demo.String())
}

const architecture = "../../docs/architecture.md"

func TestTheArchitecturePageShowsTheRealWorkflow(t *testing.T) {
	expectBlock(t, architecture, "workflow", local.Definition().Mermaid())
}

func TestTheArchitecturePageNamesFilesThatExist(t *testing.T) {
	files := regexp.MustCompile("`(?:internal/)?([\\w/]+\\.go)`").FindAllStringSubmatch(read(t, architecture), -1)
	if len(files) == 0 {
		t.Fatal("it names none")
	}
	for _, file := range files {
		if _, err := os.Stat(filepath.Join("../../internal", file[1])); err != nil {
			t.Error(err)
		}
	}
}

func TestEveryConsoleInputIsValid(t *testing.T) {
	c, err := config.Parse([]byte(config.Template))
	inputs := regexp.MustCompile("`(\\{.*?\\})`").FindAllStringSubmatch(read(t, "../../docs/operating.md"), -1)
	if err != nil || len(inputs) < 5 {
		t.Fatal(err, inputs)
	}
	for _, input := range inputs {
		if _, err := intent.ParseInput(c, []byte(input[1])); err != nil {
			t.Errorf("%s: %v", input[1], err)
		}
	}
}

func anchors(text string) (all []string) {
	for _, heading := range regexp.MustCompile(`(?m)^#+ (.*)`).FindAllStringSubmatch(text, -1) {
		plain := regexp.MustCompile(`[^\w -]`).ReplaceAllString(strings.ToLower(heading[1]), "")
		all = append(all, strings.ReplaceAll(plain, " ", "-"))
	}
	return all
}

func TestEveryLinkLeadsSomewhere(t *testing.T) {
	pages, _ := filepath.Glob("../../docs/*.md") // the pattern is valid
	for _, page := range append(pages, "../../README.md") {
		for _, link := range regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`).FindAllStringSubmatch(read(t, page), -1) {
			target := page
			if link[1] != "" {
				target = filepath.Join(filepath.Dir(page), link[1])
			}
			if _, err := os.Stat(target); err != nil || link[2] != "" && !slices.Contains(anchors(read(t, target)), link[2]) {
				t.Errorf("%s links to %s, which is not there", page, link[0][1:])
			}
		}
	}
}
