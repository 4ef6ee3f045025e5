package node

import (
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/check/rule"
	"github.com/capi-ls/capi-ls/internal/check/subject"
	"github.com/capi-ls/capi-ls/internal/cluster/topology"
	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/syntax/gotemplate"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// Traced is an object that is written out or that a trial generates, so that one rule holds alike for both.
type Traced struct {
	Value map[string]any
	// Written is nil for a generated object.
	Written   *build.Object
	Trial     *subject.Trial
	Generated *topology.Object
}

// AsWritten traces an object that the author has written.
func AsWritten(object *build.Object) Traced { return Traced{Value: object.Value, Written: object} }

// AsGenerated traces an object that a trial has generated.
func AsGenerated(t *subject.Trial, object *topology.Object) Traced {
	return Traced{Value: object.Value, Trial: t, Generated: object}
}

// StringAt returns the string at a path, or "".
func (o Traced) StringAt(path manifest.Path) string { return manifest.String(o.Value, path) }

// IsKnownAt reports whether the value at a path is the one that a cluster will have.
func (o Traced) IsKnownAt(path manifest.Path) bool {
	return o.Written != nil || !slices.ContainsFunc(o.Generated.Unknown, o.Generated.ToTemplate(path).Overlaps)
}

// IsWholeAt is IsKnownAt, and also requires that nothing unseen adds to the value.
func (o Traced) IsWholeAt(path manifest.Path) bool {
	if o.Written != nil {
		return o.Written.IsWholeAt(path)
	}
	return !o.Generated.External && o.IsKnownAt(path)
}

// StringsAt returns the string at each of some paths.
func (o Traced) StringsAt(paths []manifest.Path) []string {
	found := make([]string, len(paths))
	for i, path := range paths {
		found[i] = o.StringAt(path)
	}
	return found
}

// IsOwn reports whether the check of this object answers for the value at a path. A template's own text is checked in the template.
func (o Traced) IsOwn(path manifest.Path) bool {
	return o.Written != nil || o.Generated.Writer(o.Generated.ToTemplate(path)) != nil
}

// Spot is a part of a traced object: a value, its key, or a span of a string.
type Spot struct {
	Path   manifest.Path
	onKey  bool
	Inside *text.Span
}

// KeyAt returns the spot of a field's key.
func KeyAt(path manifest.Path) Spot { return Spot{Path: path, onKey: true} }

func (s Spot) placeIn(object *build.Object, path manifest.Path) rule.Place {
	return rule.Place{Object: object, Path: path, OnKey: s.onKey, Inside: s.Inside}
}

// word returns the text at the spot.
func (o Traced) word(s Spot) string {
	switch {
	case s.onKey:
		return s.Path.Last()
	case s.Inside != nil:
		return s.Inside.In(o.StringAt(s.Path))
	}
	return o.StringAt(s.Path)
}

// Place finds the text that wrote a spot. isLiteral reports whether the values around it stand there as they do in the object.
func (o Traced) Place(s Spot) (at rule.Place, isLiteral bool) {
	if o.Written != nil {
		return s.placeIn(o.Written, s.Path), true
	}
	path := o.Generated.ToTemplate(s.Path)
	write := o.Generated.Writer(path)
	if write == nil {
		return s.placeIn(o.Trial.Class.Templates[o.Generated.Slot], o.Generated.BeforePatches(path)), true
	}
	operation, below := write.Operation, path[len(write.Path):]
	switch {
	case s.onKey && len(below) == 0:
		return wordIn(o.Trial.InClass(operation.Path.Child("path")), o.word(s)), false
	case operation.Value != nil:
		return s.placeIn(o.Trial.Class.Object, operation.ValuePath().Child(below...)), len(below) > 0 || s.Inside != nil
	}
	if whole := o.StringAt(s.Path); s.Inside != nil && strings.Contains(whole, "\n") {
		if span, found := gotemplate.Printer(operation.Template, whole, *s.Inside); found {
			return rule.PartOf(o.Trial.Class.Object, operation.ValuePath(), span), false
		}
	}
	source := wordIn(o.Trial.InClass(operation.ValuePath()), o.word(s))
	if operation.Variable != "" || source.Inside == nil {
		if set, found := o.inVariables(operation.ValuePath(), o.word(s)); found {
			return set, false
		}
	}
	return source, false
}

// inVariables finds a word in the variables of the Cluster that an expression of its class reads.
func (o Traced) inVariables(expression manifest.Path, word string) (at rule.Place, found bool) {
	if o.Trial.Cluster == nil || word == "" {
		return at, false
	}
	for _, input := range o.Trial.InputsAt(expression) {
		set := o.Trial.InCluster(o.Generated.SourceOf(input))
		if !slices.Contains(set.Path, "value") {
			continue
		}
		value, _ := manifest.Get(set.Object.Value, set.Path)
		manifest.Walk(value, set.Path, func(path manifest.Path, value any) {
			if !found && path.Last() == word {
				at, found = rule.KeyOf(set.Object, slices.Clone(path)), true
			} else if !found && strings.Contains(manifest.String(value, nil), word) {
				at, found = wordIn(rule.ValueOf(set.Object, slices.Clone(path)), word), true
			}
		})
	}
	return at, found
}

// wordIn narrows the place of a string to where it first has a word, if it does.
func wordIn(at rule.Place, word string) rule.Place {
	if start := strings.Index(manifest.String(at.Object.Value, at.Path), word); start >= 0 && word != "" {
		at.Inside = &text.Span{Start: start, End: start + len(word)}
	}
	return at
}

// ReportIn adds an issue at a spot, and offers another word there unless instead is "". Its scope ends in the word, since one string
// may hold several mistakes.
func ReportIn(r *rule.Reporter, o Traced, s Spot, instead, format string, args ...any) *rule.Issue {
	at, isLiteral := o.Place(s)
	word := o.word(s)
	if at.Inside != nil && !isLiteral {
		word = at.Inside.In(at.Text()) // an action prints another word for each Cluster
	}
	i := r.Report(at, format, args...).About(at.Path.Child(word))
	switch {
	case instead == "" || !isLiteral && (at.Inside == nil || word != o.word(s)):
	case at.OnKey:
		i.Fix(rule.Unsafe, "Change to "+instead, rule.Rename(at.Object, at.Path, instead))
	default:
		i.OfferValue(instead)
	}
	if o.Generated != nil && at.Object == o.Trial.Cluster {
		i.Relate(o.Trial.InClass(o.Generated.Writer(o.Generated.ToTemplate(s.Path)).Operation.ValuePath()), "the patch that writes it")
	}
	return i
}
