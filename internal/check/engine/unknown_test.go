package engine_test

import (
	"strings"
	"testing"

	"github.com/capi-ls/capi-ls/internal/check/finding"
	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/dev/fixture"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// unknowns returns each way to put a placeholder in a file: for a value, for part of a string, for a key, or for a whole list or mapping.
func unknowns(file *workspace.File) (edits []text.Edit) {
	for _, document := range file.Documents {
		if document.Root() == nil {
			continue
		}
		document.Root().Walk(nil, func(path manifest.Path, node *manifest.Node, isKey bool) {
			middle := (node.Span.Start + node.Span.End) / 2
			isString := manifest.String(document.Value, path) != ""
			switch {
			case len(path) == 0 || node.IsEmpty() || node.Anchor != "" || isKey && !strings.Contains(path.Parent().Last(), "abels"):
			case node.Kind == manifest.Scalar && node.Style == manifest.Plain && !isKey && isString && middle > node.Span.Start:
				edits = append(edits, text.Edit{Span: node.Span, Text: "${X}"}, text.Edit{
					Span: text.Span{Start: middle, End: node.Span.End}, Text: "${X}",
				})
			case node.Kind != manifest.Sequence || node.Style == manifest.Flow:
				edits = append(edits, text.Edit{Span: node.Span, Text: "${X}"})
			}
		})
	}
	return edits
}

func TestNoPlaceholderMakesAnError(t *testing.T) {
	for _, texts := range [][]string{
		{fixture.Example(t, "class.yaml"), fixture.Example(t, "cluster.yaml")},
		{fixture.Base(t, "v1beta1/templates.yaml"), fixture.Base(t, "v1beta1/class.yaml"), fixture.Base(t, "v1beta1/cluster.yaml")},
		{fixture.Base(t, "templates.yaml"), fixture.Base(t, "standalone.yaml")},
	} {
		units := fixture.Units(t, fixture.Dir(t, map[string]string{"all.yaml": strings.Join(texts, "---\n")}))
		holdUnknowns(t, units, units.Files()[0])
	}
}

func holdUnknowns(t *testing.T, units *build.Units, file *workspace.File) {
	edits := unknowns(file)
	if len(edits) < 10 {
		t.Errorf("only %d places for a placeholder", len(edits))
	}
	for i := range edits {
		after, _ := text.Apply(file.Text, edits[i:i+1])
		for _, f := range check(t, units.With(map[string]string{file.Path: after}), nil) {
			if line := file.Lines().Position(edits[i].Span.Start).Line; f.Severity == finding.Error {
				t.Errorf("%s: %s draws %s: %s", where(file, edits[i].Span), strings.TrimSpace(f.File.Lines().Line(line)), f.Rule, f.Message)
			}
		}
	}
}
