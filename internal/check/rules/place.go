package rules

import (
	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// Place is a spot in the workspace: a field of an object, or failing that a span of a file.
type Place struct {
	Object *build.Object
	Path   manifest.Path
	OnKey  bool
	// Inside narrows the place to a part of the string at Path.
	Inside *text.Span

	file *workspace.File
	span text.Span
	// exact is the place's span in the file of its origin, where a rule knows that better.
	exact *text.Span
}

func valueOf(object *build.Object, path manifest.Path) Place {
	return Place{Object: object, Path: path}
}

func keyOf(object *build.Object, path manifest.Path) Place {
	return Place{Object: object, Path: path, OnKey: true}
}

func partOf(object *build.Object, path manifest.Path, inside text.Span) Place {
	return Place{Object: object, Path: path, Inside: &inside}
}

func inText(file *workspace.File, span text.Span) Place { return Place{file: file, span: span} }

// NameOf returns the place of an object's name.
func NameOf(object *build.Object) Place { return valueOf(object, manifest.P("metadata.name")) }

// ClassNameOf returns the place at which a Cluster names its class.
func ClassNameOf(cluster *build.Object) Place {
	return valueOf(cluster, model.ViewOf(cluster.Value).Path(model.ClassNamePath))
}

// Location is the text that wrote a place.
type Location struct {
	File *workspace.File
	Span text.Span
	// Others are the places that also had a part in the value.
	Others []build.Contribution
	// Note says where the field is, if the text is only the nearest place to it.
	Note string
	// Doubt says why the value may be another in a real cluster.
	Doubt string
}

// Locate traces the place to the author's text.
func (p Place) Locate() Location {
	if p.Object == nil {
		return Location{File: p.file, Span: p.span}
	}
	origin := p.origin()
	return Location{origin.File, p.spanIn(origin), origin.Others, origin.Note, origin.Doubt}
}

func (p Place) origin() build.Origin {
	if p.OnKey {
		return p.Object.KeyOrigin(p.Path)
	}
	return p.Object.Origin(p.Path)
}

func (p Place) spanIn(origin build.Origin) text.Span {
	at := origin.Locate()
	switch {
	case p.exact != nil:
		return *p.exact
	case p.OnKey:
		return origin.KeySpan()
	case p.Inside != nil && origin.Editable && at.Found && at.Node.Resolved().Kind == manifest.Scalar:
		return at.Node.Resolved().SpanOf(p.Inside.Start, p.Inside.End)
	}
	return origin.ValueSpan()
}

// File returns the file that wrote the place.
func (p Place) File() *workspace.File {
	if p.Object == nil {
		return p.file
	}
	return p.origin().File
}
