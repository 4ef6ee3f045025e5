package manifest

import (
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/capi-ls/capi-ls/internal/placeholder"
	"github.com/capi-ls/capi-ls/internal/text"
)

// checkEdits makes each kind of edit at one of an object's paths. An edit may decline, but one that is made must do just its job.
func checkEdits(t *testing.T, source string, choice int) (made int) {
	t.Helper()
	file := Parse(source, placeholder.Values{})
	if file.Problems != nil || len(file.Documents) != 1 || len(file.Objects) != 1 || file.Expansion.Uses != nil {
		return 0
	}
	object := file.Objects[0]
	var paths []Path
	object.Document.Root().Walk(nil, func(path Path, _ *Node, isKey bool) {
		// What aliases share changes in several places at once.
		if !isKey && len(path) > 0 && path[0] != "base" && path[0] != "kind" && !slices.Contains(path, "<<") && !object.Locate(path).Shared {
			paths = append(paths, slices.Clone(path))
		}
	})
	if len(paths) == 0 {
		return 0
	}
	path := paths[choice%len(paths)]
	try := func(name string, edits []text.Edit, holds func(got map[string]any) bool) {
		if edits == nil {
			return
		}
		made++
		after, err := text.Apply(source, edits)
		edited := Parse(after, placeholder.Values{})
		if err != nil || edited.Problems != nil || len(edited.Objects) == 0 || !holds(edited.Objects[0].Value) {
			t.Fatalf("%s at %q in %q goes wrong: %v %v\n%s", name, path, source, err, edited.Problems, udiff.Unified("before", "after", source, after))
		}
		if len(edited.Documents[0].Comments()) != len(object.Document.Comments()) {
			t.Fatalf("%s at %q changes the comments of\n%s\ninto\n%s", name, path, source, after)
		}
	}
	with := func(at Path, value any) func(map[string]any) bool {
		want := runtime.DeepCopyJSON(object.Value)
		Set(want, at, value)
		return func(got map[string]any) bool { return reflect.DeepEqual(got, want) }
	}
	old, _ := Get(object.Value, path)
	try("Replace", object.Replace(path, "no: #1"), with(path, "no: #1"))
	try("Insert", object.Insert(path, Fields{{"added", "yes"}}), with(path.Child("added"), "yes"))
	try("Append", object.Append(path, "1.30"), with(path, append(slices.Clone(List(old, nil)), "1.30")))
	try("AddDocument", object.AddDocument(Fields{{"kind", "B"}}), with(path, old))
	try("Remove", object.Remove(path), func(got map[string]any) bool {
		return IsIndex(path.Last()) || object.Locate(path).Parent.merges() || !Has(got, path)
	})
	try("Move", object.Move(path, P("moved.here")), func(got map[string]any) bool {
		moved, _ := Get(got, P("moved.here"))
		return reflect.DeepEqual(moved, old)
	})
	return made
}

func (n *Node) merges() bool {
	return slices.ContainsFunc(n.Entries, func(e Entry) bool { return e.merge })
}

func TestEditsDoJustTheirJob(t *testing.T) {
	r, made := rand.New(rand.NewPCG(3, 0)), 0
	for i := range 4000 {
		source := "kind: A\nbase: &base {x: 1, y: 2}\n" + randomYAML(r, "", 2)
		if i%4 == 0 {
			source = strings.ReplaceAll(source, "\n", "\r\n")
		}
		made += checkEdits(t, source, r.IntN(100))
	}
	if made < 4000 {
		t.Errorf("only %d edits were made", made)
	}
}

// FuzzEdits explores the generator's documents, since an edit promises nothing for explicit keys and other forms that manifests never have.
func FuzzEdits(f *testing.F) {
	f.Add(uint64(1), uint8(0), false)
	f.Fuzz(func(t *testing.T, seed uint64, choice uint8, lastLineOpen bool) {
		source := "kind: A\nbase: &base {x: 1, y: 2}\n" + randomYAML(rand.New(rand.NewPCG(seed, 0)), "", 3)
		if lastLineOpen {
			source += "last: [line]"
		}
		checkEdits(t, source, int(choice))
	})
}
