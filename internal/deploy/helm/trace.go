package helm

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/capi-ls/capi-ls/internal/deploy/origin"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// trace is what is known of who wrote a field.
type trace struct {
	// literal wrote the field's key, or failing that the nearest one above it. depth is the length of that key's path.
	literal *literal
	depth   int
	// source is the value that the field is, with its key, or nil.
	source manifest.Path
}

// traceKey goes up from a path until it finds a key that a template has written out.
func (r *Rendering) traceKey(o *Object, path manifest.Path) (t trace) {
	for at := path; len(at) > 0; at = at.Parent() {
		if _, isItem := valueAt(o.rendered, at.Parent()).([]any); isItem {
			continue
		}
		if writer := r.writerOf(o, at); writer != nil {
			t.literal, t.depth = writer, len(at)
			break
		}
		if t.source != nil {
			continue
		}
		// What lies below a key that came from the values has mostly come with it.
		if source := r.keySource(o, at); source != nil && r.holdsEqual(o, path, source.Child(path[len(at):]...), len(at) == len(path)) {
			t.source = source.Child(path[len(at):]...)
		}
	}
	return t
}

func (r *Rendering) holdsEqual(o *Object, path, source manifest.Path, isCertain bool) bool {
	value, has := manifest.Get(r.topValues(), source)
	return isCertain || has && isEqual(value, valueAt(o.rendered, path))
}

func valueAt(root any, path manifest.Path) any {
	value, _ := manifest.Get(root, path)
	return value
}

// KeyOrigin returns the place that wrote the key at a path, or the nearest place above it if the object has no such key.
func (r *Rendering) KeyOrigin(o *Object, path manifest.Path) origin.Origin {
	return r.remembered(o, "key", path, func() origin.Origin { return r.locate(o, path, true) })
}

// Origin returns the place that wrote the value at a path.
func (r *Rendering) Origin(o *Object, path manifest.Path) origin.Origin {
	return r.remembered(o, "value", path, func() origin.Origin { return r.locate(o, path, false) })
}

func (r *Rendering) remembered(o *Object, part string, path manifest.Path, find func() origin.Origin) origin.Origin {
	entry, _ := o.origins.LoadOrStore(part+path.Pointer(), sync.OnceValue(find))
	return entry.(func() origin.Origin)()
}

func (r *Rendering) locate(o *Object, wanted manifest.Path, onKey bool) origin.Origin {
	path := manifest.Present(o.rendered, wanted)
	found := r.locatePresent(o, path, onKey || len(path) < len(wanted))
	if len(path) < len(wanted) {
		found.Editable = found.Editable && !found.OnlyRespells
		found.Path = found.Path.Child(wanted[len(path):]...)
	}
	return found
}

func (r *Rendering) locatePresent(o *Object, path manifest.Path, onKey bool) origin.Origin {
	rendered := valueAt(o.rendered, path)
	_, isItem := valueAt(o.rendered, path.Parent()).([]any)
	// The object itself, and an item that is a mapping, go by their first key.
	if node := o.Locate(path).Node; (len(path) == 0 || isItem) && node != nil && len(node.Entries) > 0 {
		first := r.locatePresent(o, manifest.Present(o.rendered, path.Child(node.Entries[0].Name)), true)
		if first.Editable = first.Editable && !first.OnlyRespells; first.Editable {
			first.Path = first.Path.Parent()
		} else {
			first = onlyKey(first)
		}
		return first
	}
	t := r.traceKey(o, path)
	isOwnKey := t.literal != nil && t.depth == len(path)
	isExact := t.source != nil && isEqual(valueAt(r.topValues(), t.source), rendered)
	cameWithKey := t.source != nil
	switch {
	case cameWithKey, isOwnKey && onKey:
	case isOwnKey && !t.literal.isComputed && (t.literal.value.Start < t.literal.value.End || len(manifest.Segments(rendered)) > 0):
	case !isOwnKey && t.literal != nil && t.literal.in.file != nil && t.literal.lineWith(path, rendered) != nil:
		return origin.AtSpan(t.literal.in.file, *t.literal.lineWith(path, rendered))(nil)
	case t.literal != nil && (isOwnKey || isItem || !onKey):
		t.source, isExact = r.valueSource(o, path, t.literal.actionsAfter())
	}
	if cameWithKey && onKey && len(path) == t.depth+1 {
		if at, found := r.shallowIndent(o, path.Parent()); found {
			return at
		}
	}
	if at, found := r.valueOrigin(t.source); t.source != nil && found {
		at.Editable = at.Editable && (isExact || cameWithKey && onKey)
		// A template may make more of a value than print it, and then other edits would not reach the field.
		at.OnlyRespells = !cameWithKey || !isExact
		if t.literal != nil && t.literal.in.file != nil {
			at.Others = append(slices.Clip(at.Others), t.literal.origin().As("the template prints it here"))
		}
		return at
	}
	at := r.inTemplate(o, path, t, onKey)
	if isOwnKey && t.literal.isComputed && !onKey {
		if value, found := r.misspelledValue(t.literal.actionsAfter()); found {
			value.Others = []origin.Contribution{at.As("the template reads it here")}
			return value
		}
	}
	if isComputed := !isOwnKey || t.literal.isComputed; r.usesLookup && isComputed && !onKey && len(manifest.Segments(rendered)) == 0 {
		at.Doubt = "the chart may take this from `lookup`, which here finds nothing"
	}
	return at
}

var indentCall = regexp.MustCompile(`\bn?indent +(\d+)`)

// shallowIndent finds a key under a path that is left empty because what follows it is indented too little, and so lands further up.
func (r *Rendering) shallowIndent(o *Object, parent manifest.Path) (at origin.Origin, found bool) {
	manifest.Walk(valueAt(o.rendered, parent), slices.Clone(parent), func(path manifest.Path, value any) {
		if value != nil || found {
			return
		}
		l := r.writerOf(o, slices.Clone(path))
		if l == nil || l.in.file == nil {
			return
		}
		below := l.below()
		if match := indentCall.FindStringSubmatchIndex(below.In(l.in.source)); match != nil {
			width, _ := strconv.Atoi(below.In(l.in.source)[match[2]:match[3]])
			if found = width <= l.key.Start-text.LineStart(l.in.source, l.key.Start); found {
				at = origin.AtSpan(l.in.file, text.Span{Start: below.Start + match[0], End: below.Start + match[1]})(nil)
				at.Note = "this indent is too small to put it under " + l.name
			}
		}
	})
	return at, found
}

// onlyKey returns an origin whose value is its key, for a place that stands for more than the one entry.
func onlyKey(at origin.Origin) origin.Origin {
	key := origin.AtSpan(at.File, at.KeySpan())(nil)
	key.Others, key.Note = at.Others, at.Note
	return key
}

func (r *Rendering) inTemplate(o *Object, path manifest.Path, t trace, onKey bool) (at origin.Origin) {
	note := fmt.Sprintf("at %s in the rendered %s", path, o.Kind)
	switch {
	case t.literal != nil && t.literal.in.file != nil && t.depth == len(path):
		at = t.literal.origin()
		written, _ := t.literal.written()
		at.Editable = at.Editable && t.literal.name == path.Last() && (onKey || written != nil && isEqual(written, valueAt(o.rendered, path)))
		return at
	case t.literal != nil && t.literal.in.file != nil:
		at = onlyKey(t.literal.origin())
		if quoted := r.quotedKey(path.Last()); quoted != nil {
			return quoted(nil)
		}
	case o.File != nil && t.literal == nil:
		at = origin.AtSpan(o.File, text.Span{End: len(o.File.Text)})(nil)
	default:
		at = r.At.Whole()(nil)
		note += ", from " + o.template
	}
	if at.Note = note; len(path) <= 1 {
		at.Note = "in " + o.template
	}
	return at
}

// quotedKey returns the one string in the chart's actions that is a key, as it would be in a call of dict, or nil.
func (r *Rendering) quotedKey(key string) (at origin.Finder) {
	for _, name := range r.names {
		t := r.templates[name]
		for _, action := range t.actions {
			found := strings.Index(action.Body.In(t.source), `"`+key+`"`)
			if found < 0 || action.Keyword == "/*" {
				continue
			}
			if start := action.Body.Start + found; at == nil && t.file != nil {
				at = origin.AtSpan(t.file, text.Span{Start: start, End: start + len(key) + len(`""`)})
			} else {
				return nil
			}
		}
	}
	return at
}

// below returns the text from a literal's value to the next key that is not nested under it.
func (l *literal) below() text.Span {
	source := l.in.source
	column := func(l *literal) int { return l.key.Start - text.LineStart(source, l.key.Start) }
	literals := l.in.literals()
	for _, next := range literals[slices.Index(literals, l)+1:] {
		if column(next) <= column(l) {
			return text.Span{Start: l.value.Start, End: max(l.value.Start, text.LineStart(source, next.key.Start))}
		}
	}
	return text.Span{Start: l.value.Start, End: len(source)}
}

// actionsAfter returns the text that prints a literal's value.
func (l *literal) actionsAfter() string {
	if l.isComputed {
		return l.value.In(l.in.source)
	}
	return l.below().In(l.in.source)
}

// lineWith returns the scalar of a list's item that is written out under the literal, or nil.
func (l *literal) lineWith(path manifest.Path, value any) *text.Span {
	below, source := l.below(), l.in.source
	for line := below.Start; line < below.End && manifest.IsIndex(path.Last()); line = text.NextLine(source, line) {
		end := text.LineEnd(source, line)
		item, isItem := strings.CutPrefix(strings.TrimLeft(source[line:end], " "), "- ")
		if written, err := manifest.ParseValue(item); isItem && err == nil && isEqual(written, value) {
			return &text.Span{Start: end - len(item), End: end}
		}
	}
	return nil
}
