// Package origin names the places in source files from which a build takes its values, and the problems that a build has there.
//
// It knows nothing of any one build tool.
package origin

import (
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// Origin is the place in a source file that wrote a field.
type Origin struct {
	File *workspace.File
	// Written is the YAML in File that holds the field, and Path leads to the field in it.
	Written *manifest.Object
	Path    manifest.Path
	// Editable marks an origin whose text is the field itself, so that an edit of the text is an edit of the field.
	Editable bool
	// OnlyRespells narrows Editable to a new name for the key, or another scalar of the same type.
	OnlyRespells bool
	// Note says, for a message, where the field is when the origin is only the nearest place to it.
	Note string
	// Doubt says why the value may be another in a real cluster, as a sentence.
	Doubt string
	// Part is set where a key is written inside the string at Path, as in a JSON pointer. It is the key's span in that string.
	Part *text.Span
	// Others are the places that also had a part in the field's value.
	Others []Contribution
	// Rendered is set where the field is a string that a template has made, so that YAML in it is not written as it is.
	Rendered *Rendered
}

// Rendered is the text that a template has made. At leads from the span of a field's value in it, and its path, to what gave that.
type Rendered struct {
	Text string
	At   func(span text.Span, path manifest.Path) Origin
}

// Contribution is a place that had a part in a field's value, with words that say which.
type Contribution struct {
	File    *workspace.File
	Span    text.Span
	Message string
}

// Locate returns the node that wrote the field, or the nearest one above it.
func (o Origin) Locate() manifest.Location { return o.Written.Locate(o.Path) }

// KeySpan returns the text that names the field.
func (o Origin) KeySpan() text.Span {
	at := o.Locate()
	if o.Part != nil && at.Found && at.Node.Kind == manifest.Scalar {
		return at.Node.SpanOf(o.Part.Start, o.Part.End)
	}
	return at.KeySpan()
}

// ValueSpan returns the text of the field's value, or of its key if the value takes several lines.
func (o Origin) ValueSpan() text.Span {
	if o.Part != nil {
		return o.KeySpan()
	}
	return o.Locate().ValueSpan()
}

// Value returns what is written at the origin, after the workspace's placeholders are substituted.
func (o Origin) Value() (value any, found bool) {
	return manifest.Get(o.Written.Document.Value, o.Written.PathInDocument().Child(o.Path...))
}

// As returns the origin as a contribution to another.
func (o Origin) As(message string) Contribution {
	return Contribution{File: o.File, Span: o.ValueSpan(), Message: message}
}

// Finder leads from the paths in some value to the text that wrote them. It parses nothing until it is called.
type Finder func(manifest.Path) Origin

// Under returns the finder of a value that lies inside this one's.
func (f Finder) Under(prefix ...string) Finder {
	return func(path manifest.Path) Origin { return f(manifest.Path(prefix).Child(path...)) }
}

// Whole returns a finder that leads from every path to the value as a whole, for a value whose parts are not written one by one.
func (f Finder) Whole() Finder {
	return func(manifest.Path) Origin {
		found := f(nil)
		found.Editable = false
		return found
	}
}

// At returns the origin of a field by its keys.
func (f Finder) At(keys ...string) Origin { return f(keys) }
