package helm

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/capi-ls/capi-ls/internal/deploy/origin"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/gotemplate"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// template is one file under templates/. It is kept for as long as its file is.
type template struct {
	*part
	// id tells the template from any other in the marks that a run passes.
	id      int
	source  string
	actions []gotemplate.Action
	limits  []text.Edit
	// limited is the text that Helm runs, and definitions is only the named templates in that, on the same lines.
	limited, definitions func() []byte
	literals             func() []*literal
}

var templateCount atomic.Int64

func templateOf(p *part) *template {
	if p.file == nil {
		return newTemplate(p)
	}
	return workspace.Derive(p.file, func(*workspace.File) *template { return newTemplate(p) })
}

func newTemplate(p *part) *template {
	t := &template{part: p, id: int(templateCount.Add(1)), source: p.text()}
	t.actions = gotemplate.Actions(t.source)
	t.limits = slices.Concat(gotemplate.Limits(t.source, t.actions), t.marks())
	t.limited = sync.OnceValue(func() []byte { return t.with(nil, false) })
	t.definitions = sync.OnceValue(func() []byte { return t.with(nil, true) })
	t.literals = sync.OnceValue(t.findLiterals)
	return t
}

// isPartial reports whether Helm only reads the file for its named templates.
func (t *template) isPartial() bool { return strings.HasPrefix(path.Base(t.name), "_") }

// with returns the text for Helm, with its limits and some more insertions.
func (t *template) with(insertions []text.Edit, onlyDefinitions bool) []byte {
	source, insertions := t.source, slices.Concat(insertions, t.limits)
	if onlyDefinitions {
		defined := t.definedSpans()
		blank := []byte(source)
		for i, c := range blank {
			if c != '\n' {
				blank[i] = ' '
			}
		}
		for _, span := range defined {
			copy(blank[span.Start:], span.In(source))
		}
		source = string(blank)
		insertions = slices.DeleteFunc(insertions, func(e text.Edit) bool { return !isInside(defined, e.Span.Start) })
	}
	limited := "{{" + t.mark(wholeFile) + "}}" + gotemplate.Limited(source, t.actions, insertions)
	return []byte(strings.ReplaceAll(limited, "\r\n", "\n"))
}

func isInside(spans []text.Span, offset int) bool {
	return slices.ContainsFunc(spans, func(span text.Span) bool { return span.Start <= offset && offset < span.End })
}

func (t *template) definedSpans() (spans []text.Span) {
	for _, action := range t.actions {
		if action.Keyword == "define" && action.Closer > 0 {
			spans = append(spans, text.Span{Start: action.Span.Start, End: t.actions[action.Closer].Span.End})
		}
	}
	return spans
}

// literal is a key that is written out in a template, between its actions.
type literal struct {
	in   *template
	name string
	// key has the quotes, if there are any, and nameEnd lies inside them. value is the rest of the line, less a comment.
	key, value text.Span
	nameEnd    int
	// isComputed marks a value with an action in it.
	isComputed bool
	// path is where the indentation puts the key, with "*" for a list's item. It is nil in brackets and in a named template.
	path manifest.Path
	// document counts the separators before the key, and block is where the innermost if, with or range around it starts, or 0.
	document, block int
}

const masked = "\x00"

var (
	literalKey = regexp.MustCompile(`(?m)(^\x{FEFF}?[ \t\x00]*(?:- +)*|[{,] *)(["']?([A-Za-z_][\w./-]*)["']?):(?:[ \t\r\x00]|$)`)
	separator  = regexp.MustCompile(`(?m)^---`)
	flowValue  = regexp.MustCompile(`^(?:"[^"]*"|'[^']*'|[^,{}\[\]]*)`)
)

func (t *template) findLiterals() (literals []*literal) {
	source := gotemplate.Masked(t.source, t.actions, masked[0])
	separators, defined := separator.FindAllStringIndex(source, -1), t.definedSpans()
	var above Outline
	for _, match := range literalKey.FindAllStringSubmatchIndex(source, -1) {
		l := &literal{in: t, name: source[match[6]:match[7]], key: text.Span{Start: match[4], End: match[5]}, nameEnd: match[7]}
		lead := strings.TrimPrefix(source[match[2]:match[3]], text.BOM)
		inBrackets := strings.ContainsAny(lead, "{,")
		l.value = valueAfter(source, l.key.End+1, inBrackets)
		l.isComputed, l.block = strings.Contains(l.value.In(source), masked), t.blockAround(l.key.Start)
		for l.document < len(separators) && separators[l.document][0] < l.key.Start {
			l.document++
		}
		if literals = append(literals, l); inBrackets || strings.Contains(lead, masked) || isInside(defined, l.key.Start) {
			continue
		}
		l.path = above.Enter(lead, l.name)
	}
	return literals
}

// Outline follows the indentation of a text that need not be YAML, line by line.
type Outline []level

type level struct {
	column int
	path   manifest.Path
}

// Enter takes a key with the spaces and dashes before it, and returns its path, in which "*" stands for a list's item.
func (o *Outline) Enter(lead, key string) manifest.Path {
	for column, c := range lead {
		if c == '-' { // a dash may stand as far left as its key, and yet lies under it
			o.enter(column+1, "*")
		}
	}
	return o.enter(len(lead), key)
}

func (o *Outline) enter(column int, segment string) (path manifest.Path) {
	for len(*o) > 0 && (*o)[len(*o)-1].column >= column {
		*o = (*o)[:len(*o)-1]
	}
	if len(*o) > 0 {
		path = (*o)[len(*o)-1].path
	}
	*o = append(*o, level{column, path.Child(segment)})
	return path.Child(segment)
}

func valueAfter(source string, start int, inBrackets bool) text.Span {
	rest := source[start:text.LineEnd(source, start)]
	value := strings.TrimLeft(rest, " \t")
	start += len(rest) - len(value)
	if inBrackets {
		value = flowValue.FindString(value)
	} else if comment := strings.Index(" "+value, " #"); comment >= 0 {
		value = value[:comment]
	}
	return text.Span{Start: start, End: start + len(strings.TrimRight(value, " \t"))}
}

func (t *template) blockAround(offset int) (start int) {
	for _, action := range t.actions {
		if action.Span.Start > offset {
			break
		}
		if action.Opens() && (action.Closer == 0 || t.actions[action.Closer].Span.Start > offset) {
			start = action.Span.End
		}
	}
	return start
}

// written returns the value that is written out after the key, on its line.
func (l *literal) written() (value any, found bool) {
	source := l.value.In(l.in.source)
	if l.isComputed || source == "" || source[0] == '|' || source[0] == '>' {
		return nil, false
	}
	value, err := manifest.ParseValue(source)
	return value, err == nil
}

// origin returns the literal's place. It is meaningless in an archive.
func (l *literal) origin() origin.Origin {
	_, isWrittenOut := l.written()
	value := l.value
	if !isWrittenOut && !l.isComputed || text.LineEnd(l.in.source, value.Start) < value.End {
		value.End = value.Start
	}
	return origin.AtEntry(l.in.file, l.key, value, isWrittenOut)
}
