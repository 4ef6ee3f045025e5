package rules

import (
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/cluster/topology"
	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/syntax/gotemplate"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// traced is an object that is written out or that a trial generates, so that one rule holds alike for both.
type traced struct {
	value map[string]any
	// written is nil for a generated object.
	written   *build.Object
	trial     *trial
	generated *topology.Object
}

func asWritten(object *build.Object) traced { return traced{value: object.Value, written: object} }

func asGenerated(t *trial, object *topology.Object) traced {
	return traced{value: object.Value, trial: t, generated: object}
}

func (o traced) stringAt(path manifest.Path) string { return manifest.String(o.value, path) }

// isKnownAt reports whether the value at a path is the one that a cluster will have.
func (o traced) isKnownAt(path manifest.Path) bool {
	return o.written != nil || !slices.ContainsFunc(o.generated.Unknown, o.generated.ToTemplate(path).Overlaps)
}

// isWholeAt also requires that nothing unseen adds to the value.
func (o traced) isWholeAt(path manifest.Path) bool {
	if o.written != nil {
		return o.written.IsWholeAt(path)
	}
	return !o.generated.External && o.isKnownAt(path)
}

// isOwn reports whether the check of this object answers for the value at a path. A template's own text is checked in the template.
func (o traced) isOwn(path manifest.Path) bool {
	return o.written != nil || o.generated.Writer(o.generated.ToTemplate(path)) != nil
}

// spotIn is a part of a traced object: a value, its key, or a span of a string.
type spotIn struct {
	path   manifest.Path
	onKey  bool
	inside *text.Span
}

func (s spotIn) placeIn(object *build.Object, path manifest.Path) Place {
	return Place{Object: object, Path: path, OnKey: s.onKey, Inside: s.inside}
}

// word returns the text at the spot.
func (o traced) word(s spotIn) string {
	switch {
	case s.onKey:
		return s.path.Last()
	case s.inside != nil:
		return s.inside.In(o.stringAt(s.path))
	}
	return o.stringAt(s.path)
}

// place finds the text that wrote a spot. isLiteral reports whether the values around it stand there as they do in the object.
func (o traced) place(s spotIn) (at Place, isLiteral bool) {
	if o.written != nil {
		return s.placeIn(o.written, s.path), true
	}
	path := o.generated.ToTemplate(s.path)
	write := o.generated.Writer(path)
	if write == nil {
		return s.placeIn(o.trial.class.Templates[o.generated.Slot], o.generated.BeforePatches(path)), true
	}
	operation, below := write.Operation, path[len(write.Path):]
	switch {
	case s.onKey && len(below) == 0:
		return wordIn(o.trial.inClass(operation.Path.Child("path")), o.word(s)), false
	case operation.Value != nil:
		return s.placeIn(o.trial.class.Object, operation.ValuePath().Child(below...)), len(below) > 0 || s.inside != nil
	}
	if whole := o.stringAt(s.path); s.inside != nil && strings.Contains(whole, "\n") {
		if span, found := gotemplate.Printer(operation.Template, whole, *s.inside); found {
			return partOf(o.trial.class.Object, operation.ValuePath(), span), false
		}
	}
	source := wordIn(o.trial.inClass(operation.ValuePath()), o.word(s))
	if operation.Variable != "" || source.Inside == nil {
		if set, found := o.inVariables(operation.ValuePath(), o.word(s)); found {
			return set, false
		}
	}
	return source, false
}

// inVariables finds a word in the variables of the Cluster that an expression of its class reads.
func (o traced) inVariables(expression manifest.Path, word string) (at Place, found bool) {
	if o.trial.cluster == nil || word == "" {
		return at, false
	}
	for _, input := range o.trial.inputsAt(expression) {
		set := o.trial.inCluster(o.generated.SourceOf(input))
		if !slices.Contains(set.Path, "value") {
			continue
		}
		value, _ := manifest.Get(set.Object.Value, set.Path)
		manifest.Walk(value, set.Path, func(path manifest.Path, value any) {
			if !found && path.Last() == word {
				at, found = keyOf(set.Object, slices.Clone(path)), true
			} else if !found && strings.Contains(manifest.String(value, nil), word) {
				at, found = wordIn(valueOf(set.Object, slices.Clone(path)), word), true
			}
		})
	}
	return at, found
}

// wordIn narrows the place of a string to where it first has a word, if it does.
func wordIn(at Place, word string) Place {
	if start := strings.Index(manifest.String(at.Object.Value, at.Path), word); start >= 0 && word != "" {
		at.Inside = &text.Span{Start: start, End: start + len(word)}
	}
	return at
}

// reportIn adds an issue at a spot, and offers another word there unless instead is "". Its scope ends in the word, since one string
// may hold several mistakes.
func (r *reporter) reportIn(o traced, s spotIn, instead, format string, args ...any) *Issue {
	at, isLiteral := o.place(s)
	word := o.word(s)
	if at.Inside != nil && !isLiteral {
		word = at.Inside.In(at.text()) // an action prints another word for each Cluster
	}
	i := r.report(at, format, args...).about(at.Path.Child(word))
	switch {
	case instead == "" || !isLiteral && (at.Inside == nil || word != o.word(s)):
	case at.OnKey:
		i.fix(unsafe, "Change to "+instead, rename(at.Object, at.Path, instead))
	default:
		i.offerValue(instead)
	}
	if o.generated != nil && at.Object == o.trial.cluster {
		i.relate(o.trial.inClass(o.generated.Writer(o.generated.ToTemplate(s.path)).Operation.ValuePath()), "the patch that writes it")
	}
	return i
}
