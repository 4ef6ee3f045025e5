package manifest

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

var scalars = []string{
	"a", "yes", "No", "on", "y", "~", "null", "1", "-1", "+1", "007", "0o17", "0x1F", "0b11", "1_000",
	"1.30", "1e3", ".5", "1.", "1:30", "9223372036854775808", "2024-01-01",
	"2024-01-01T10:00:00Z", "v1.2.3", "1.2.3", "-", "10Gi", "ée", "😀", `"1"`, `'it''s'`, `"a\tb\u00e9"`, "!!str 1", "!!int '2'", "a " +
		"b", "a#b", "http://x", "<<",
}

// randomYAML writes a block mapping with every style of value, anchors and merges among them.
func randomYAML(r *rand.Rand, indent string, depth int) string {
	var out strings.Builder
	scalar := func() string { return scalars[r.IntN(len(scalars))] }
	for i := range 1 + r.IntN(4) {
		key := []string{fmt.Sprint("k", i), fmt.Sprint(i), fmt.Sprintf(`"q %d"`, i), []string{"yes", "no", "1.50", "é"}[i]}[r.IntN(4)]
		fmt.Fprintf(&out, "%s%s:", indent, key)
		switch choice := r.IntN(9); {
		case choice == 0 && depth > 0:
			out.WriteString(" # note\n" + randomYAML(r, indent+strings.Repeat(" ", 1+r.IntN(4)), depth-1))
		case choice == 1:
			fmt.Fprintf(&out, "\n%s- %s\n%[1]s-\n%[1]s- x: %[3]s\n", indent, scalar(), scalar())
		case choice == 2:
			fmt.Fprintf(&out, " [%s, {x: %s},\n%s  ]\n", scalar(), scalar(), indent)
		case choice == 3:
			fmt.Fprintf(&out, " %s\n%s  one\n\n%[2]s   # two\n", []string{"|", ">-", "|+", "|2"}[r.IntN(4)], indent)
		case choice == 4:
			out.WriteString([]string{" *base\n", " {x: 2, <<: *base}\n", " {<<: [*base, {x: 3, z: 4}], y: 5}\n"}[r.IntN(3)])
		case choice == 5:
			fmt.Fprintf(&out, " folded\n%s  plain\n", indent)
		default:
			out.WriteString(" " + scalar() + "\n")
		}
	}
	return out.String()
}

func TestValuesEqualKubectls(t *testing.T) {
	r, compared := rand.New(rand.NewPCG(1, 0)), 0
	for range 3000 {
		source := "base: &base {x: 1, y: 2}\n" + randomYAML(r, "", 3)
		want, err := parseWithLibrary(source)
		if err != nil {
			continue
		}
		compared++
		for _, saved := range []string{source, text.BOM + strings.ReplaceAll(source, "\n", "\r\n"), "---\n---\n" + source + "---\n"} {
			file := Parse(saved, placeholder.Values{})
			if len(file.Documents) != 1 || !reflect.DeepEqual(file.Documents[0].Value, want) {
				t.Fatalf("%q\ngives %s %v\nwant  %s", saved, JSON(file.Documents[0].Value), file.Problems, JSON(want))
			}
			checkSpans(t, file)
		}
	}
	if compared < 2000 {
		t.Errorf("only %d texts were compared", compared)
	}
}

// checkSpans holds that each node lies inside its parent, after its sibling, and that a plain scalar's span is its text.
func checkSpans(t *testing.T, file *File) {
	t.Helper()
	whole := text.Span{End: len(file.Text)}
	for _, problem := range file.Problems {
		if !whole.Covers(problem.Span) || problem.Span.Start > problem.Span.End {
			t.Fatalf("%q: %v is outside the text", file.Text, problem)
		}
	}
	var check func(node *Node, within text.Span)
	check = func(node *Node, within text.Span) {
		if !within.Covers(node.Span) || node.Span.Start > node.Span.End {
			t.Fatalf("%q: %v is outside %v", file.Text, node.Span, within)
		}
		raw := node.Span.In(file.Text)
		if node.Kind == Scalar && node.Style == Plain && file.Expansion.Uses == nil &&
			strings.Join(strings.Fields(raw), " ") != strings.Join(strings.Fields(node.Text), " ") {
			t.Fatalf("%q: the span of %q is %q", file.Text, node.Text, raw)
		}
		for _, entry := range node.Entries {
			check(entry.Key, node.Span)
			check(entry.Value, node.Span)
		}
		for _, item := range node.Items {
			check(item, node.Span)
		}
	}
	for _, document := range file.Documents {
		if root := document.Root(); root != nil {
			check(root, whole)
			Walk(document.Value, nil, func(path Path, _ any) {
				if at := document.Locate(path); !whole.Covers(at.KeySpan()) || !whole.Covers(at.ValueSpan()) {
					t.Fatalf("%q: %s is outside the text", file.Text, path)
				}
			})
		}
	}
}

func TestLimits(t *testing.T) {
	bomb := "a0: &a0 [x, x, x, x, x, x, x, x, x, x]\n"
	for i := 1; i < 12; i++ {
		bomb += fmt.Sprintf("a%d: &a%[1]d [%s]\n", i, strings.Repeat(fmt.Sprintf("*a%d, ", i-1), 10))
	}
	for _, test := range []struct{ source, want string }{
		{bomb, "aliases expand"},
		{"a: &a [*a]", "nests more than"},
		{strings.Repeat("[", 500) + strings.Repeat("]", 500), "nests more than"},
		{strings.Repeat("[", 100_000), "nests more than"},
		{strings.Repeat("- 1\n", maxChildren+1), "entries"},
		{"a: " + strings.Repeat("x", maxDocumentSize), "the document is larger"},
	} {
		file := Parse(test.source+"\n---\nkind: Next\n", placeholder.Values{})
		if len(file.Problems) != 1 || file.Problems[0].Kind != Limit || !strings.Contains(file.Problems[0].Message, test.want) ||
			len(file.Objects) != 1 {
			t.Errorf("%.20q: %d objects, and the problems %v", test.source, len(file.Objects), file.Problems)
		}
	}
	for _, source := range []string{strings.Repeat("#\n", MaxFileSize), strings.Repeat("---\na\n", maxDocuments+1)} {
		if file := Parse(source, placeholder.Values{}); len(file.Problems) != 1 || file.Problems[0].Kind != Limit {
			t.Errorf("a file past the limit has the problems %v", file.Problems)
		}
	}
}

func addSeeds(f *testing.F, add func(source string)) {
	f.Helper()
	r := rand.New(rand.NewPCG(2, 0))
	for range 20 {
		add("kind: A\nbase: &base {x: 1, y: 2}\n" + randomYAML(r, "", 2))
	}
	add("kind: ${A}\nb: [${B:=1}]\n${C}\n--- # two\n{\"kind\": \"B\", \"c\": [1]}\n---\na: b: c\n")
}

func FuzzParse(f *testing.F) {
	addSeeds(f, func(source string) { f.Add(source) })
	f.Fuzz(func(t *testing.T, source string) {
		source, done := strings.ToValidUTF8(source, "\uFFFD"), 0 // as charset.Decode leaves it
		for _, span := range Split(source) {
			if span.Start < done || span.End > len(source) {
				t.Fatalf("the document %v overlaps another, or the end", span)
			}
			done = span.End
		}
		checkSpans(t, Parse(source, placeholder.Values{}))
	})
}
