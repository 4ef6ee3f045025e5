package rule

import (
	"strings"

	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/gotemplate"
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
	// Exact is the place's span in the file of its origin, where a rule knows that better.
	Exact *text.Span
}

// ValueOf returns the place of a field's value.
func ValueOf(object *build.Object, path manifest.Path) Place {
	return Place{Object: object, Path: path}
}

// KeyOf returns the place of a field's key.
func KeyOf(object *build.Object, path manifest.Path) Place {
	return Place{Object: object, Path: path, OnKey: true}
}

// PartOf returns the place of a span inside a field's string.
func PartOf(object *build.Object, path manifest.Path, inside text.Span) Place {
	return Place{Object: object, Path: path, Inside: &inside}
}

// InText returns a place that is no field of an object.
func InText(file *workspace.File, span text.Span) Place { return Place{file: file, span: span} }

// NameOf returns the place of an object's name.
func NameOf(object *build.Object) Place { return ValueOf(object, manifest.P("metadata.name")) }

// ClassNameOf returns the place at which a Cluster names its class.
func ClassNameOf(cluster *build.Object) Place {
	return ValueOf(cluster, model.ViewOf(cluster.Value).Path(model.ClassNamePath))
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
	if inside, isFound := p.locateLine(origin); isFound {
		return inside
	}
	return Location{origin.File, p.spanIn(origin), origin.Others, origin.Note, origin.Doubt}
}

// locateLine finds a part of a text that a build has put together, or taken from a file, by the lines around it.
func (p Place) locateLine(origin build.Origin) (found Location, isFound bool) {
	if p.Inside == nil || p.Exact != nil || !p.Object.Unit.IsBuilt() {
		return found, false
	}
	value, at := p.Text(), origin.Locate()
	if !strings.Contains(value, "\n") || p.Inside.End > len(value) || origin.Editable && at.Found && at.Node.Resolved().Text == value {
		return found, false
	}
	best := 0
	try := func(file *workspace.File, from int) {
		source := file.WithText().Text
		from = text.LineStart(source, min(from, len(source)))
		if span, lines := gotemplate.LikelyPrinter(source[from:], value, *p.Inside); lines > best {
			best, found = lines, Location{File: file.WithText(), Span: text.Span{Start: from + span.Start, End: from + span.End},
				Doubt: origin.Doubt}
		}
	}
	try(origin.File, origin.ValueSpan().Start)
	for _, other := range origin.Others {
		try(other.File, other.Span.Start)
	}
	for _, file := range p.Object.Inputs() {
		if file != nil {
			try(file, 0)
		}
	}
	return found, best > 0
}

func (p Place) origin() build.Origin {
	if p.OnKey {
		return p.Object.KeyOrigin(p.Path)
	}
	if whole := p.Text(); p.Inside != nil && p.Inside.End <= len(whole) && !strings.Contains(whole, "\n") {
		return p.Object.OriginOfWord(p.Path, p.Inside.In(whole))
	}
	return p.Object.Origin(p.Path)
}

func (p Place) spanIn(origin build.Origin) text.Span {
	at := origin.Locate()
	switch {
	case p.Exact != nil:
		return *p.Exact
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

// VersionOf returns the place of the Kubernetes version of a Cluster, a control plane or some Machines.
func VersionOf(owner *build.Object) Place { return ValueOf(owner, model.VersionPath(owner)) }

// Text returns the string at the place of a field.
func (p Place) Text() string { return manifest.String(p.Object.Value, p.Path) }
