package argo

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/deploy/origin"
	"github.com/capi-ls/capi-ls/internal/syntax/gotemplate"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// printed is what a template has made of one string. It leads from each part of that to the parameter or the text that gave it.
type printed struct {
	source, text string
	isGo         bool
	// pieces are in the order of the text.
	pieces []piece
}

// piece is a part of the result, by where it starts, and the part of the template that printed it.
type piece struct {
	start    int
	source   text.Span
	isAction bool
}

// piecesOf uses that what follows a mark is the text up to the next action, and then whatever that action prints.
func piecesOf(source string, actions []gotemplate.Action, marks []mark) (pieces []piece) {
	const spaces = " \t\r\n"
	for _, m := range append([]mark{{action: -1}}, marks...) {
		literal := text.Span{End: len(source)}
		if m.action >= 0 {
			before := actions[m.action]
			if literal.Start = before.Span.End; before.Body.End+len("}}") < before.Span.End {
				literal.Start = len(source) - len(strings.TrimLeft(source[literal.Start:], spaces))
			}
		}
		if m.action+1 == len(actions) {
			pieces = append(pieces, piece{m.printed, literal, false})
			continue
		}
		next := actions[m.action+1]
		if literal.End = next.Span.Start; next.Span.Start+len("{{") < next.Body.Start {
			literal.End = literal.Start + len(strings.TrimRight(literal.In(source), spaces))
		}
		pieces = append(pieces, piece{m.printed, literal, false}, piece{m.printed + literal.End - literal.Start, next.Span, true})
	}
	return pieces
}

var (
	fieldChain = regexp.MustCompile(`(?:^|[\s(|,{]|\$)((?:\.[A-Za-z_]\w*)+)`)
	quotedText = regexp.MustCompile("\"(?:[^\"\\\\]|\\\\.)*\"|`[^`]*`")
)

// parametersIn returns those that an action reads.
func parametersIn(action string, isGo bool) (paths []manifest.Path) {
	if !isGo {
		return []manifest.Path{{strings.Trim(action, "{} \t")}}
	}
	for _, match := range fieldChain.FindAllStringSubmatch(quotedText.ReplaceAllString(action, `""`), -1) {
		paths = append(paths, strings.Split(match[1][1:], "."))
	}
	return paths
}

// origin returns the place of the whole string, given that of its template.
func (p *printed) origin(template origin.Origin, e element) origin.Origin {
	found := template
	if found.Editable = false; !strings.Contains(p.text, "\n") {
		found = p.originOf(text.Span{End: len(p.text)}, nil, template, e)
	}
	found.Rendered = &origin.Rendered{Text: p.text, At: func(span text.Span, path manifest.Path) origin.Origin {
		return p.originOf(span, path, template, e)
	}}
	return found
}

// originOf returns the first parameter that has a part in a span of the result, or else the text that printed it.
// path is that of the field which the span is the value of, if the result is YAML.
func (p *printed) originOf(span text.Span, path manifest.Path, template origin.Origin, e element) origin.Origin {
	var first *text.Span
	for i, piece := range p.pieces {
		end := len(p.text)
		if i+1 < len(p.pieces) {
			end = p.pieces[i+1].start
		}
		if end <= span.Start || piece.start >= max(span.End, span.Start+1) || piece.start >= end {
			continue
		}
		part := piece.source
		if !piece.isAction {
			part.Start, part.End = part.Start+max(span.Start-piece.start, 0), min(part.End, part.Start+span.End-piece.start)
		} else if found, has := p.parameterOf(piece, path, e); has {
			value, _ := found.Value()
			found.Editable = found.Editable && value == any(span.In(p.text))
			found.Others = append(slices.Clip(found.Others), partOf(template, p.source, part).As("the ApplicationSet's template takes it here"))
			return found
		}
		first = cmp.Or(first, &part)
	}
	return partOf(template, p.source, *cmp.Or(first, &text.Span{End: len(p.source)}))
}

// parameterOf follows a path into a parameter that is printed whole, as toYaml does.
func (p *printed) parameterOf(action piece, path manifest.Path, e element) (origin.Origin, bool) {
	for _, parameter := range parametersIn(action.source.In(p.source), p.isGo) {
		for skipped := range len(path) + 1 {
			if inside := parameter.Child(path[skipped:]...); manifest.Has(e.params, inside) {
				if found, has := e.find(inside); has {
					return found, true
				}
			}
		}
	}
	return origin.Origin{}, false
}

// partOf narrows the place of a string to a span of it, if the string is written there as it is.
func partOf(whole origin.Origin, source string, span text.Span) origin.Origin {
	if at := whole.Locate(); at.Found && whole.Part == nil && at.Node.Kind == manifest.Scalar && at.Node.Text == source {
		whole.Part = &span
	}
	whole.Editable, whole.Rendered = false, nil
	return whole
}
