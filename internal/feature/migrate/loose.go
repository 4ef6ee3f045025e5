package migrate

import (
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/feature/migrate/reshape"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// looseLines returns the placeholders that stand alone on a line and outside any value, and so may expand to keys or items.
func looseLines(document *manifest.Document) (loose []text.Span) {
	source := document.File.Text
	for _, use := range document.File.Expansion.UsesIn(document.Span) {
		if strings.TrimSpace(source[text.LineStart(source, use.Source.Start):use.Source.Start]) == "" {
			loose = append(loose, use.Source)
		}
	}
	if root := document.Root(); root != nil && loose != nil {
		root.Walk(nil, func(_ manifest.Path, node *manifest.Node, _ bool) {
			if node.Kind == manifest.Scalar {
				loose = slices.DeleteFunc(loose, node.Span.Overlaps)
			}
		})
	}
	return loose
}

// unsafeLooseLines returns the loose lines of an object's document that are indented under a key in which v1beta2 changes something.
func (m *migration) unsafeLooseLines(object *build.Object) (leftovers []Remark) {
	source := object.File.Text
	column := func(offset int) int { return offset - text.LineStart(source, offset) }
	for _, span := range looseLines(object.Document) {
		var parent manifest.Path
		object.Document.Root().Walk(nil, func(path manifest.Path, node *manifest.Node, isKey bool) {
			if isKey && node.Span.Start < span.Start && column(node.Span.Start) < column(span.Start) {
				parent = slices.Clone(path)
			}
		})
		_, move := model.ToV1Beta2(object.Kind, parent)
		inList := object.Locate(nil).Node != object.Document.Root()
		if inList || move != nil || reshape.Reaches(object.Kind, parent) || parent.Overlaps(patchesPath) && len(m.oldSlots(object)) > 0 {
			leftovers = append(leftovers, looseRemark(object.File, span))
		}
	}
	return leftovers
}

func looseRemark(file *workspace.File, span text.Span) Remark {
	return Remark{file, span, span.In(file.Text) +
		" may add fields that v1beta2 changes; take the line out, migrate, and put it back with a value in the new shape"}
}
