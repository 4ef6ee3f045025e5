package engine_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"gopkg.in/yaml.v3"

	"github.com/capi-ls/capi-ls/internal/check/engine"
	"github.com/capi-ls/capi-ls/internal/check/finding"
	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/dev/fixture"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

var separator = regexp.MustCompile(`(?m)^---$`)

// restyled saves a file another way. Only one without placeholders or problems can go through an encoder.
func restyled(r fixture.Random, unit *build.Unit, isTemplate bool) string {
	file, content := unit.File, unit.File.Text
	if strings.HasSuffix(file.Path, ".yaml") && unit.Templating == "" && !isTemplate {
		if file.Problems == nil && !strings.Contains(content, "${") && !strings.Contains(content, "capi-ls:ignore") {
			content = reencoded(r, content)
		}
		content = fixture.Pick(r, "", "---\n", "# Größe 😀\n---\n---\n") + separator.ReplaceAllString(content,
			fixture.Pick(r, "---", "--- # é", "---\n---", "...\n---"))
	}
	if r.OneIn(2) {
		content = strings.ReplaceAll(content, "\n", "\r\n")
	}
	return fixture.Pick(r, "", text.BOM) + content
}

func reencoded(r fixture.Random, content string) string {
	var out strings.Builder
	encoder, decoder := yaml.NewEncoder(&out), yaml.NewDecoder(strings.NewReader(content))
	encoder.SetIndent(fixture.Pick(r, 2, 3, 4, 8))
	var restyle func(*yaml.Node)
	restyle = func(node *yaml.Node) {
		if node.Tag == "!!merge" {
			node.Tag = ""
		} else if node.Kind != yaml.ScalarNode && node.HeadComment+node.LineComment == "" {
			node.Style = 0
		} else if node.Style == yaml.SingleQuotedStyle {
			node.Style = yaml.DoubleQuotedStyle
		}
		for _, child := range node.Content {
			restyle(child)
		}
	}
	for document := new(yaml.Node); decoder.Decode(document) == nil; document = new(yaml.Node) {
		restyle(document)
		if err := encoder.Encode(document); err != nil {
			return content
		}
	}
	return out.String()
}

func TestRestylingChangesNoFinding(t *testing.T) {
	said := func(findings []finding.Finding) (lines []string) {
		for _, f := range findings {
			lines = append(lines, fmt.Sprint(f.File.Path, " ", f.Severity, " ", f.Rule, " ", f.Message))
		}
		return slices.Sorted(slices.Values(lines))
	}
	fixture.Run(t, "testdata/*.txtar", func(t *testing.T, c *fixture.Case) {
		clean := c.Units(t)
		base := c.Before(clean)
		want := said(check(t, clean, base))
		for seed := range 4 {
			r, texts := fixture.Seeded(seed), map[string]string{}
			for _, file := range clean.Files() {
				texts[file.Path] = restyled(r, clean.Plain(clean.Read(file.Path)), clean.ChartOf(file.Path) != "")
			}
			units := clean.With(texts)
			findings := check(t, units, base)
			if diff := cmp.Diff(want, said(findings)); diff != "" {
				t.Fatalf("seed %d (-clean +restyled):\n%s", seed, diff)
			}
			for _, f := range findings {
				if len(f.Fixes) > 0 {
					proveFix(t, units, base, findings, f, f.Fixes[seed%len(f.Fixes)])
				}
			}
		}
	})
}

func TestIgnoreFixSilencesEachFinding(t *testing.T) {
	fixture.Run(t, "testdata/[b-t]*.txtar", func(t *testing.T, c *fixture.Case) {
		units := c.Units(t)
		findings := check(t, units, nil)
		for _, f := range findings {
			if fix, ok := engine.IgnoreFix(f); ok {
				proveFix(t, units, nil, findings, f, fix)
			}
		}
	})
}
