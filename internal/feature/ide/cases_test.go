package ide_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"

	"github.com/capi-ls/capi-ls/internal/check/analysis"
	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/dev/fixture"
	"github.com/capi-ls/capi-ls/internal/feature/ide"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// checks holds what each marker means. The cursor is at the end of the marker's text.
var checks = map[string]func(*cursor){
	// @complete(text, labels...): exactly these, also with the rest of the line not yet typed. A last ... allows more.
	"complete": (*cursor).complete,
	// @offers(text, labels...): these among others; !label must be absent.
	"offers": (*cursor).offers,
	// @inserts(text, label, snippet): what accepting a completion puts in place of the word, once the rest of the line is cut.
	"inserts": (*cursor).inserts,
	// @hover(text, parts...): the plain description holds these; !part must be absent. Without parts there is none.
	"hover": (*cursor).hover,
	// @at(text, name) names a place, for @def(text, names...) and @refs(text, names...).
	"at":   func(*cursor) {},
	"def":  func(c *cursor) { c.samePlaces(ide.Definition(c.units, c.file, c.Span.End)) },
	"refs": func(c *cursor) { c.samePlaces(ide.References(c.units, c.file, c.Span.End, false)) },
	// @rename(text, name): the change is the golden @name. @refuse(text, name, reason) is a rename that must fail.
	"rename": (*cursor).rename,
	"refuse": (*cursor).refuse,
	// @hint(text, label), @lens(text, title), and @preview(text, parts...) for the Cluster of that name.
	"hint":    (*cursor).hint,
	"lens":    (*cursor).lens,
	"preview": func(c *cursor) { c.holds(ide.Preview(analysis.New(c.units), c.file, c.Span.In(c.file.Text))) },
	// @outline(text, golden) and @search(text, golden), whose query is the text.
	"outline": func(c *cursor) { c.symbols(ide.Outline(c.units, c.file)) },
	"search":  func(c *cursor) { c.symbols(ide.Search(c.units, c.Span.In(c.file.Text))) },
}

// styles rewrite a text in ways that must change no answer.
var styles = map[string]func(string) string{
	"plain":   func(s string) string { return s },
	"windows": func(s string) string { return text.BOM + strings.ReplaceAll(s, "\n", "\r\n") },
}

type cursor struct {
	*testing.T
	fixture.Marker
	of      *fixture.Case
	markers []fixture.Marker
	units   *build.Units
	file    *workspace.File
}

func TestCases(t *testing.T) {
	fixture.Run(t, "testdata/*.txtar", func(t *testing.T, c *fixture.Case) {
		loaded := c.Units(t)
		for style, restyle := range styles {
			texts, markers := map[string]string{}, slices.Clone(c.Markers)
			for name, content := range c.Texts {
				texts[c.Path(name)] = restyle(content)
			}
			for i, m := range markers {
				content := c.Texts[c.Name(m.Path)]
				markers[i].Span = text.Span{Start: len(restyle(content[:m.Span.Start])), End: len(restyle(content[:m.Span.End]))}
			}
			units := loaded.With(texts)
			for _, m := range markers {
				file := units.File(m.Path)
				t.Run(fmt.Sprintf("%s/%s:%d/%s", style, c.Name(m.Path), file.Lines().Position(m.Span.Start).Line, m.Name),
					func(t *testing.T) {
						checks[m.Name](&cursor{t, m, c, markers, units, file})
					})
			}
		}
	})
}

// halfTyped returns the completions with the rest of the cursor's line cut.
func (c *cursor) halfTyped() []ide.Completion {
	source := c.file.Text
	units := c.units.With(map[string]string{c.Path: source[:c.Span.End] + source[text.LineEnd(source, c.Span.End):]})
	return ide.Complete(units, units.File(c.Path), c.Span.End)
}

func labels(completions []ide.Completion) (found []string) {
	for _, completion := range completions {
		found = append(found, completion.Label)
	}
	return found
}

func (c *cursor) complete() {
	for when, completions := range map[string][]ide.Completion{
		"whole": ide.Complete(c.units, c.file, c.Span.End), "half-typed": c.halfTyped(),
	} {
		got := labels(completions)
		if at := slices.Index(c.Args, "..."); at >= 0 && len(got) > at {
			got = append(got[:at], "...")
		}
		if !slices.Equal(got, c.Args) {
			c.Errorf("on the %s line: got %q, want %q", when, got, c.Args)
		}
	}
}

func (c *cursor) offers() {
	got := labels(c.halfTyped())
	for _, arg := range c.Args {
		if label, unwanted := strings.CutPrefix(arg, "!"); slices.Contains(got, label) == unwanted {
			c.Errorf("want %s, got %q", arg, got)
		}
	}
}

func (c *cursor) inserts() {
	completions := c.halfTyped()
	at := slices.Index(labels(completions), c.Args[0])
	if at < 0 {
		c.Fatalf("%q is not among %q", c.Args[0], labels(completions))
	}
	got := completions[at].Snippet
	if got == "" {
		got = completions[at].Edit.Text
	}
	if replaced := completions[at].Edit.Span; got != c.Args[1] || replaced != c.Span {
		c.Errorf("got %q over %v, want %q over %v", got, replaced, c.Args[1], c.Span)
	}
}

func (c *cursor) holds(got string) {
	for _, arg := range c.Args {
		if part, unwanted := strings.CutPrefix(arg, "!"); strings.Contains(got, part) == unwanted {
			c.Errorf("want %q in:\n%s", arg, got)
		}
	}
}

func (c *cursor) hover() {
	got, span := ide.Hover(c.units, c.file, c.Span.End-1)
	if c.holds(got.Plain()); (got == "") != (len(c.Args) == 0) || got != "" && !span.Overlaps(c.Span) {
		c.Errorf("got %q at %v", got, span)
	}
}

func (c *cursor) samePlaces(locations []ide.Location) {
	var got []string
	for _, location := range locations {
		name := fmt.Sprintf("%s: %s", c.of.Name(location.Path), location.Span.In(c.units.File(location.Path).Text))
		if at := slices.IndexFunc(c.markers, func(m fixture.Marker) bool {
			return m.Name == "at" && m.Path == location.Path && m.Span == location.Span
		}); at >= 0 {
			name = c.markers[at].Args[0]
		}
		got = append(got, name)
	}
	if !slices.Equal(got, c.Args) {
		c.Errorf("got %q, want %q", got, c.Args)
	}
}

func (c *cursor) rename() {
	if span, err := ide.PrepareRename(c.units, c.file, c.Span.End); err != nil || span != c.Span {
		c.Fatalf("prepared %v, %v; want %v", span, err, c.Span)
	}
	edits, err := ide.Rename(c.units, c.file, c.Span.End, c.Args[0])
	if err != nil {
		c.Fatal(err)
	}
	var changed strings.Builder
	for _, path := range slices.Sorted(maps.Keys(edits)) {
		before := c.units.File(path).Text
		after, err := text.Apply(before, edits[path])
		if err != nil {
			c.Fatal(err)
		}
		for line := range strings.Lines(udiff.Unified("", "", before, after)) {
			if line[0] == '+' && !strings.HasPrefix(line, "+++") {
				fmt.Fprintf(&changed, "%s: %s\n", c.of.Name(path), strings.TrimSpace(line[1:]))
			}
		}
	}
	c.of.Golden(c.T, c.Args[0], changed.String())
}

func (c *cursor) refuse() {
	if edits, err := ide.Rename(c.units, c.file, c.Span.End, c.Args[0]); err == nil || !strings.Contains(err.Error(), c.Args[1]) {
		c.Errorf("got %v and %v, want the reason %q", edits, err, c.Args[1])
	}
}

func (c *cursor) hint() {
	if hints := ide.Hints(c.units, c.file); !slices.Contains(hints, ide.Hint{Offset: c.Span.End, Label: c.Args[0]}) {
		c.Errorf("got %v", hints)
	}
}

func (c *cursor) lens() {
	var titles []string
	for _, lens := range ide.Lenses(c.units, c.file) {
		if lens.Span == c.Span {
			titles = append(titles, lens.Title)
		}
	}
	if !slices.Equal(titles, c.Args) {
		c.Errorf("got %q, want %q", titles, c.Args)
	}
}

func (c *cursor) symbols(symbols []ide.Symbol) {
	var out strings.Builder
	var write func([]ide.Symbol, string)
	write = func(symbols []ide.Symbol, indent string) {
		for _, symbol := range symbols {
			fmt.Fprintf(&out, "%s%s (%s) at %s:%d\n", indent, symbol.Name, symbol.Detail,
				c.of.Name(symbol.Path), c.units.File(symbol.Path).Lines().Position(symbol.NameSpan.Start).Line)
			write(symbol.Children, indent+"  ")
		}
	}
	write(symbols, "")
	c.of.Golden(c.T, c.Args[0], out.String())
}

func TestMarkdownKeepsTextAsText(t *testing.T) {
	const description = "![x](y) <b>`z`</b> [a]: b"
	class := fixture.Base(t, "class.yaml") +
		"  variables:\n  - {name: \"odd``name\", schema: {openAPIV3Schema: {type: string, description: " +
		manifest.JSON(description) + "}}}\n"
	units := fixture.Units(t, fixture.Dir(t, map[string]string{"class.yaml": class}))
	got, _ := ide.Hover(units, units.Files()[0], strings.Index(class, "odd"))
	for _, want := range []string{"``` odd``name ```", "!\\[x\\](y) \\<b\\>\\`z\\`\\</b\\> \\[a\\]: b"} {
		if !strings.Contains(string(got), want) {
			t.Errorf("want %s in:\n%s", want, got)
		}
	}
	if !strings.Contains(got.Plain(), description) {
		t.Errorf("the plain text lost the description:\n%s", got.Plain())
	}
}
