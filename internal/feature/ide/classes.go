package ide

import (
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// Classes returns a lens for each class that a file declares. That of a chart's template is on the first line.
func Classes(units *build.Units, file *workspace.File) (lenses []Lens) {
	const title = "Describe"
	units, file = mended(units, file)
	for _, object := range units.ObjectsIn(file) {
		if object.Is("ClusterClass") && !object.Fragment {
			lenses = append(lenses, lensOn(object, title))
		}
	}
	firstLine := text.Span{Start: len(file.Text) - len(strings.TrimPrefix(file.Text, text.BOM)), End: text.LineEnd(file.Text, 0)}
	if rendered := classesRenderedFrom(units, file); rendered != nil {
		lenses = append(lenses, Lens{Span: firstLine, Extent: text.Span{End: len(file.Text)}, Title: title, Object: qualifiedName(rendered[0])})
	}
	return lenses
}

func classesRenderedFrom(units *build.Units, file *workspace.File) (classes []*build.Object) {
	for _, unit := range units.BuildsWith(file.Path) {
		for _, object := range unit.Objects {
			if unit.IsRelease() && object.Is("ClusterClass") && object.File.Path == file.Path {
				classes = append(classes, object)
			}
		}
	}
	return classes
}

// ClassNamed returns the class of a lens from Classes as each build gives it, or else as it is written.
func ClassNamed(units *build.Units, file *workspace.File, name string) []*build.Object {
	for _, object := range units.ObjectsIn(file) {
		if object.Is("ClusterClass") && !object.Fragment && qualifiedName(object) == name {
			return builtOf(units, object)
		}
	}
	return slices.DeleteFunc(classesRenderedFrom(units, file), func(class *build.Object) bool { return qualifiedName(class) != name })
}
