package yamledit

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// generator writes random documents, in which block scalars, comments and blank lines often meet.
type generator struct {
	*rand.Rand
	lines   []string
	serial  int
	aliases bool
}

func (g *generator) pick(choices ...string) string { return choices[g.IntN(len(choices))] }

func (g *generator) add(column int, line string) {
	g.lines = append(g.lines, strings.Repeat(" ", column)+line)
}

func (g *generator) name(prefix string) string {
	g.serial++
	return prefix + strconv.Itoa(g.serial)
}

func (g *generator) scalar() string {
	return g.pick("a", "yes", "1.30", "7", "é😀", `"1"`, `'it''s'`, "a b", "a#b", "${UNSET}", "${SET:=3}", "~")
}

func (g *generator) endOfLine() string {
	if g.IntN(4) == 0 {
		return g.name(" # note")
	}
	return ""
}

// filler adds comments and blank lines, indented by up to some number of columns more than a key.
func (g *generator) filler(column, deeper int) {
	for g.IntN(3) == 0 {
		if g.IntN(2) == 0 {
			g.add(0, "")
		} else {
			g.add(column+g.IntN(deeper+1), g.name("# note"))
		}
	}
}

func (g *generator) mapping(column, depth int, firstPrefix string) {
	for i := range 1 + g.IntN(4) {
		key := g.name(g.pick("k", "é")) + ":"
		if i == 0 && firstPrefix != "" {
			g.value(column, depth, firstPrefix+key)
		} else {
			g.value(column, depth, strings.Repeat(" ", column)+key)
		}
	}
}

// value adds a line that starts with a key or a dash at some column, and the value that follows it.
func (g *generator) value(column, depth int, start string) {
	switch choice := g.IntN(12); {
	case choice < 2 && depth > 0:
		g.add(0, start+g.endOfLine())
		g.mapping(column+1+g.IntN(4), depth-1, "")
	case choice < 4 && depth > 0 && !strings.HasSuffix(start, "-"):
		g.add(0, start+g.endOfLine())
		column += 2 * g.IntN(2)
		for range 1 + g.IntN(3) {
			if dash := strings.Repeat(" ", column) + "-"; g.IntN(2) == 0 {
				g.mapping(column+2, depth-1, dash+" ")
			} else {
				g.value(column, depth-1, dash)
			}
		}
	case choice < 7:
		g.add(0, start+" "+g.pick("|", "|-", "|+", ">", ">+", "|2")+g.endOfLine())
		for range g.IntN(3) {
			g.add(column+2, g.pick("echo ready", "# a line of the script", "spaces follow  "))
		}
		g.filler(column, 0)
	case choice == 7:
		g.add(0, start+" "+g.pick("[]", "{}", "[1, {x: a, z: b}]", "{x: [a, b], z: ${UNSET}}")+g.endOfLine())
		g.filler(column, 6)
	case choice == 8 && g.aliases:
		g.add(0, start+" "+g.pick("*base", "{z: 2, <<: *base}"))
	default:
		g.add(0, start+" "+g.scalar()+g.endOfLine())
		g.filler(column, 6)
	}
}

func randomDocument(r *rand.Rand) string {
	g := &generator{Rand: r, lines: []string{"kind: A"}, aliases: r.IntN(4) == 0}
	if g.aliases {
		g.add(0, "base: &base {p: 1, q: 2}")
	}
	g.mapping(0, 3, "")
	newline := g.pick("\n", "\n", "\r\n")
	ending := g.pick(newline, newline, "", newline+"---"+newline+"kind: Z")
	return g.pick("", "", text.BOM) + strings.Join(g.lines, newline) + ending
}

// trial makes changes to one document, and compares each result with a value that is worked out without the tree.
type trial struct {
	*testing.T
	object *manifest.Object
}

func (t trial) expect(name string, edits []text.Edit, change func(value map[string]any)) {
	t.Helper()
	file := t.object.Document.File
	if edits == nil {
		t.Fatalf("%s is declined in\n%s\n%[2]q", name, file.Text)
	}
	want := runtime.DeepCopyJSON(t.object.Value)
	change(want)
	after, err := text.Apply(file.Text, edits)
	edited := manifest.Parse(after, placeholder.Values{})
	if err != nil || edited.Problems != nil || !reflect.DeepEqual(edited.Documents[0].Value, any(want)) {
		t.Fatalf("%s goes wrong (%v %v) in\n%s\nand gives\n%s\n%[4]q", name, err, edited.Problems, file.Text, after)
	}
	if !slices.Equal(commentsOf(edited), commentsOf(file)) {
		t.Fatalf("%s changes the comments of\n%s\ninto\n%s", name, file.Text, after)
	}
}

// deleteWithParents removes a key or an item from a value, with the parents that are left empty.
func deleteWithParents(root map[string]any, path manifest.Path) {
	parent, _ := manifest.Get(root, path.Parent())
	if len(manifest.Segments(parent)) == 1 {
		deleteWithParents(root, path.Parent())
	} else if list, isList := parent.([]any); isList {
		i, _ := strconv.Atoi(path.Last())
		manifest.Set(root, path.Parent(), slices.Delete(list, i, i+1))
	} else {
		manifest.Delete(root, path)
	}
}

// ownPaths returns the paths that share no text with another through an anchor.
func ownPaths(o *manifest.Object) (paths []manifest.Path) {
	o.Document.Root().Walk(nil, func(path manifest.Path, _ *manifest.Node, isKey bool) {
		if isKey || len(path) == 0 || path[0] == "base" || path[0] == "kind" {
			return
		}
		at := o.Locate(path)
		if at.Found && !slices.ContainsFunc(at.Parent.Entries, func(e manifest.Entry) bool { return e.Name == "<<" }) {
			paths = append(paths, slices.Clone(path))
		}
	})
	return paths
}

func (t trial) changeAt(path manifest.Path) {
	o, at := t.object, t.object.Locate(path)
	old, _ := manifest.Get(o.Value, path)
	setting := func(path manifest.Path, value any) func(map[string]any) {
		return func(root map[string]any) { manifest.Set(root, path, value) }
	}
	name := func(function string) string { return fmt.Sprint(function, " at ", path) }
	t.expect(name("Remove"), Remove(o, path), func(root map[string]any) { deleteWithParents(root, path) })
	t.expect("AddDocument", AddDocument(o, manifest.Fields{{Key: "kind", Value: "B"}}), func(map[string]any) {})
	for _, value := range []any{"no: #1", "two\nlines\n"} {
		added := manifest.Fields{{Key: "added", Value: value}}
		switch {
		case at.Node.Kind == manifest.Mapping:
			t.expect(name("Insert"), Insert(o, path, added), setting(path.Child("added"), value))
		case at.Node.Kind == manifest.Sequence:
			t.expect(name("Append"), Append(o, path, value), setting(path, append(slices.Clone(manifest.List(old, nil)), value)))
		case isInlineScalar(at):
			t.expect(name("Replace"), Replace(o, path, value), setting(path, value))
		}
		t.expect("Insert at the root", Insert(o, nil, added), setting(manifest.P("added"), value))
	}
	if at.Key == nil {
		return
	}
	for _, to := range []manifest.Path{manifest.P("moved.here"), path.Parent().Dot("moved.here")} {
		movingTo := func(value any) func(map[string]any) {
			return func(root map[string]any) {
				manifest.Set(root, to, value)
				deleteWithParents(root, path)
			}
		}
		t.expect(name("Move"), Move(o, path, to), movingTo(old))
		t.expect(name("Exchange"), Exchange(o, path, to, "new"), movingTo("new"))
	}
	t.removeNeighbours(path, at)
}

// removeNeighbours removes a key and the next one, in one call and, if their edits do not overlap, in two.
func (t trial) removeNeighbours(path manifest.Path, at manifest.Location) {
	siblings := at.Parent.Entries
	i := slices.IndexFunc(siblings, func(e manifest.Entry) bool { return e.Key == at.Key })
	if i+1 == len(siblings) {
		return
	}
	next := path.Parent().Child(siblings[i+1].Name)
	both := func(root map[string]any) {
		deleteWithParents(root, path)
		deleteWithParents(root, next)
	}
	t.expect(fmt.Sprint("Remove at ", path, " and ", next), Remove(t.object, path, next), both)
	separate := slices.Concat(Remove(t.object, path), Remove(t.object, next))
	if _, err := text.InOrder(separate); err == nil && len(siblings) > 2 {
		t.expect(fmt.Sprint("Remove at ", path, ", and Remove at ", next), separate, both)
	}
}

func changeRandomDocument(t *testing.T, r *rand.Rand) {
	source := randomDocument(r)
	file := manifest.Parse(source, placeholder.Values{})
	if file.Problems != nil {
		t.Fatalf("the generator wrote a text with the problems %v:\n%s", file.Problems, source)
	}
	paths := ownPaths(file.Objects[0])
	trial{t, file.Objects[0]}.changeAt(paths[r.IntN(len(paths))])
}

// No change may be declined here, so the test fails if the tree goes wrong, although the editor would catch that by itself.
func TestEveryChangeDoesJustItsJob(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 0))
	for range 1500 {
		changeRandomDocument(t, r)
	}
}

func FuzzEdits(f *testing.F) {
	f.Add(uint64(1))
	f.Fuzz(func(t *testing.T, seed uint64) { changeRandomDocument(t, rand.New(rand.NewPCG(seed, 0))) })
}
