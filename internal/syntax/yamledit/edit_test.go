package yamledit

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

type change func(*manifest.Object) []text.Edit

var dotted = manifest.P

func removing(path string) change {
	return func(o *manifest.Object) []text.Edit { return Remove(o, dotted(path)) }
}

func replacing(path string, value any) change {
	return func(o *manifest.Object) []text.Edit { return Replace(o, dotted(path), value) }
}

func renaming(path, name string) change {
	return func(o *manifest.Object) []text.Edit { return Rename(o, dotted(path), name) }
}

func inserting(path, key string, value any) change {
	return func(o *manifest.Object) []text.Edit {
		return Insert(o, dotted(path), manifest.Fields{{Key: key, Value: value}})
	}
}

func moving(from, to string) change {
	return func(o *manifest.Object) []text.Edit { return Move(o, dotted(from), dotted(to)) }
}

func together(a, b change) change {
	return func(o *manifest.Object) []text.Edit { return slices.Concat(a(o), b(o)) }
}

func at(path string, function func(*manifest.Object, manifest.Path) []text.Edit) change {
	return func(o *manifest.Object) []text.Edit { return function(o, dotted(path)) }
}

func toPairs(o *manifest.Object, path manifest.Path) []text.Edit {
	return ToPairs(o, path, "name", "value")
}

func toTemplate(o *manifest.Object, path manifest.Path) []text.Edit {
	return ToBlockText(o, path, dotted("valueFrom.template"))
}

const declined = "declined"

var editCases = []struct {
	name, before string
	change       change
	after        string
}{
	{
		"a comment stays out of the script above a removed key",
		"s:\n  pre:\n  - |\n    echo\n  post: []\n    # - reboot\n  format: x\n", removing("s.post"),
		"s:\n  pre:\n  - |\n    echo\n  # - reboot\n  format: x\n",
	},
	{"a blank line stays out of |+", "a: |+\n  x\nb: 1\n\nc: 2\n", removing("b"), "a: |+\n  x\nc: 2\n"},
	{"|+ keeps its blank lines on insertion", "s:\n  a: |+\n    x\n\n", inserting("s", "b", 1), "s:\n  a: |+\n    x\n\n  b: 1\n"},
	{"|+ keeps its blank lines on a move", "a: |+\n  x\n\ns:\n  b: 1\n", moving("a", "s.a"), "s:\n  b: 1\n  a: |+\n    x\n\n"},
	{
		"a moved script takes in no comment",
		"a: >\n  x\nb: 1\n\n      # c\n", moving("a", "s.a"), "b: 1\ns:\n  a: >\n    x\n\n# c\n",
	},
	{"a script that ended the file gains no line break", "a: |\n  x", inserting("", "b", 1), "a: |-\n  x\nb: 1"},
	{"a script that comes to end the file keeps its line break", "a: |\n  x\nb: 1", removing("b"), "a: |\n  x\n"},
	{"a key beside a dash", "l:\n- a: 1\n  b: 2\n", removing("l.0.a"), "l:\n- b: 2\n"},
	{"emptied parents go", "a:\n  b:\n    c: 1 # why\nd: 2\n", removing("a.b.c"), "# why\nd: 2\n"},
	{"an anchor that is in use stays", "a: &x 1\nb: *x\n", removing("a"), declined},
	{"two neighbours", "s:\n  max: 1\n  maxi: 1\n  z: 1\n", together(removing("s.max"), removing("s.maxi")), "s:\n  z: 1\n"},
	{
		"an item whose lines repeat, and its neighbour's value",
		"l:\n- k: 1\n  v: a\n- k: 1\n  v: b\n", together(removing("l.0"), replacing("l.1.k", 2)), "l:\n- k: 2\n  v: b\n",
	},
	{"a key and its value", "'a': \"x\" # c\n", together(renaming("a", "b"), replacing("a", "z")), "'b': \"z\" # c\n"},
	{"aliases follow their anchor", "a: &x {k: 1}\nb: *x\n", replacing("b.k", 2), "a: &x {k: 2}\nb: *x\n"},
	{"nothing is added through an alias", "a: &x {k: 1}\nb: *x\n", inserting("b", "z", 2), declined},
	{"a key is not repeated by a rename", "a: 1\nb: 2\n", renaming("a", "b"), declined},
	{"a key is not repeated by an insertion", "a: 1\n", inserting("", "a", 2), declined},
	{"a tag that would change the new value", "a: !!str 1\n", replacing("a", 2), declined},
	{"a value inside a placeholder", "a: ${L:=[x, z]}\n", replacing("a.0", "w"), declined},
	{"a given placeholder is kept", "s:\n  a: ${GIVEN}\n", inserting("s.t", "b", 1), "s:\n  a: ${GIVEN}\n  t:\n    b: 1\n"},
	{"a null is filled", "a: # c\nb: 1\n", inserting("a", "k", "yes"), "a: # c\n  k: \"yes\"\nb: 1\n"},
	{"brackets keep their style", "a: { k: 1 }\n", inserting("a", "z", 2), "a: { k: 1, z: 2 }\n"},
	{"a placeholder is quoted", "a: ${GIVEN}\n", at("a", Quote), "a: \"${GIVEN}\"\n"},
	{"a line with a colon is quoted", "l:\n- echo \"a\": b # c\n", at("l.0", Quote), "l:\n- 'echo \"a\": b' # c\n"},
	{"a list of one", "a: x,z # c\n", at("a", WrapInList), "a: [\"x,z\"] # c\n"},
	{
		"pairs", "a:\n  v: \"2\" # c\n  é: |\n    x\n", at("a", toPairs),
		"a:\n  - name: v\n    value: \"2\" # c\n  - name: é\n    value: |\n      x\n",
	},
	{
		"a scalar as text", "value: '{{ .a }}-${GIVEN}' # c\n", at("value", toTemplate),
		"valueFrom: # c\n  template: |\n    '{{ .a }}-${GIVEN}'\n",
	},
	{
		"a mapping as text", "value:\n  a: x # c\n  b: [1]\n", at("value", toTemplate),
		"# c\nvalueFrom:\n  template: |\n    a: x\n    b: [1]\n",
	},
	{"an alias means nothing as text", "a: &x 1\nvalue: [*x]\n", at("value", toTemplate), declined},
	{
		"a value on one line", "a: \"1\"\n",
		func(o *manifest.Object) []text.Edit {
			return SetInline(o, dotted("a"), manifest.Fields{{Key: "k", Value: []any{1}}})
		},
		"a: {k: [1]}\n",
	},
	{
		"an exchange between brackets", "s: {a: 1m, z: 2}\n",
		func(o *manifest.Object) []text.Edit { return Exchange(o, dotted("s.a"), dotted("s.t.b"), 60) },
		"s: {t: {b: 60}, z: 2}\n",
	},
	{
		"a document after a comment", "a: 1\n# c\n\n---\nkind: Z\n",
		func(o *manifest.Object) []text.Edit {
			return AddDocument(o, manifest.Fields{{Key: "kind", Value: "B"}})
		},
		"a: 1\n# c\n---\nkind: B\n\n---\nkind: Z\n",
	},
}

func TestEdits(t *testing.T) {
	windows := func(s string) string { return text.BOM + strings.ReplaceAll(s, "\n", "\r\n") }
	for _, test := range editCases {
		for _, save := range []func(string) string{strings.Clone, windows} {
			source := save("kind: A\n" + test.before)
			edits := test.change(manifest.Parse(source, placeholder.Values{Set: map[string]string{"GIVEN": "3"}}).Objects[0])
			got, err := text.Apply(source, edits)
			if test.after == declined && edits != nil || test.after != declined && got != save("kind: A\n"+test.after) {
				t.Errorf("%s: got %q (%v), want %q", test.name, got, err, test.after)
			}
		}
	}
}

func TestJSONStaysJSON(t *testing.T) {
	source := `{
    "kind": "List",
    "items": [
        {
            "kind": "A",
            "n": 1
        }
    ]
}`
	edits := together(replacing("kind", "B"), inserting("", "s", "x"))(manifest.Parse(source, placeholder.Values{}).Objects[0])
	want := strings.NewReplacer(`"A"`, `"B"`, `"n": 1`, "\"n\": 1,\n            \"s\": \"x\"").Replace(source)
	if got, err := text.Apply(source, edits); got != want {
		t.Errorf("got %s (%v), want %s", got, err, want)
	}
}

// Migration changes a tree in many steps, and nothing parses the result after each.
func TestTreeKeepsCommentsOutOfScripts(t *testing.T) {
	source := "a: 1 # first\nb: |\n  x\nc: 2\n    # last\n"
	d, err := Read(manifest.Parse(source, placeholder.Values{}).Documents[0])
	if err != nil {
		t.Fatal(err)
	}
	d.Root.Find(dotted("a")).Put(d.Root.At(dotted("b")).Copy())
	d.Root.Find(dotted("c")).Remove()
	want := "a: | # first\n  x\nb: |\n  x\n# last\n"
	if got, err := text.Apply(source, []text.Edit{d.Edit()}); got != want {
		t.Errorf("got %q (%v), want %q", got, err, want)
	}
}

func BenchmarkOneEditInALargeClass(b *testing.B) {
	var source strings.Builder
	source.WriteString("kind: ClusterClass\nspec:\n  patches:\n")
	for i := range 1000 {
		fmt.Fprintf(&source, "  - name: p%d\n    jsonPatches:\n    - op: add # why\n      path: /spec\n      value: x\n", i)
	}
	object := manifest.Parse(source.String(), placeholder.Values{}).Objects[0]
	const path = "spec.patches.500.jsonPatches.0.value"
	for name, edit := range map[string]change{"Replace": replacing(path, "z"), "Remove": removing(path)} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if edit(object) == nil {
					b.Fatal("the edit is declined")
				}
			}
		})
	}
}
