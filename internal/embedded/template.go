package embedded

import (
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// Part is a piece of a template, in whichever language.
type Part struct {
	Span text.Span
	// Prints is the part's output. With IsCopy it is the text at Span.
	Prints string
	IsCopy bool
	// Branches are those of a condition. The last is what is printed if none of the others is.
	Branches [][]Part
}

// Copy returns the part that prints a span of the source.
func Copy(source string, span text.Span) Part {
	return Part{Span: span, Prints: span.In(source), IsCopy: true}
}

// Hole returns the part that prints something unknown in place of a span of the source.
func Hole(source string, span text.Span) Part {
	return Part{Span: span, Prints: placeholder.StandIn(span.In(source))}
}

// Output is what a template prints for one choice of branches.
type Output struct {
	Text  string
	parts []Part
	// ends has the offset in Text at which each part ends.
	ends []int
}

// mostOutputs bounds the branches of one condition that are tried.
const mostOutputs = 6

// Outputs returns what a template prints if each condition takes its first branch, if each takes its second, and so on.
func Outputs(template []Part) (outputs []Output) {
	for choice, most := 0, 1; choice < min(most, mostOutputs); choice++ {
		var output Output
		var printed strings.Builder
		var add func([]Part)
		add = func(parts []Part) {
			for _, part := range parts {
				if most = max(most, len(part.Branches)); part.Branches != nil {
					add(part.Branches[min(choice, len(part.Branches)-1)])
				} else if part.Prints != "" {
					printed.WriteString(part.Prints)
					output.parts, output.ends = append(output.parts, part), append(output.ends, printed.Len())
				}
			}
		}
		add(template)
		output.Text = printed.String()
		outputs = append(outputs, output)
	}
	return outputs
}

// Source returns the part of the template that printed a span.
func (o Output) Source(span text.Span) text.Span {
	if o.parts == nil {
		return text.Span{}
	}
	back := func(offset int) text.Span {
		at, _ := slices.BinarySearch(o.ends, offset+1)
		if at == len(o.parts) {
			return text.At(o.parts[at-1].Span.End)
		} else if part := o.parts[at]; part.IsCopy {
			start := part.Span.End - (o.ends[at] - offset)
			return text.Span{Start: start, End: start + 1}
		}
		return o.parts[at].Span
	}
	return text.Span{Start: back(span.Start).Start, End: back(max(span.Start, span.End-1)).End}
}

// ReadOutputs reads each output of a template, and leads the faults back. One that only some outputs have is not certain.
func ReadOutputs(template []Part, read func(printed string) Reading) (all Reading) {
	type identity struct {
		span    text.Span
		message string
	}
	outputs, counts := Outputs(template), map[identity]int{}
	identify := func(f *Fault) identity {
		if f.Span == nil {
			return identity{message: f.Message}
		}
		return identity{text.At(f.Span.Start), f.Message}
	}
	for _, output := range outputs {
		one := read(output.Text).Map(func(f *Fault) {
			if f.Span != nil {
				if source := output.Source(*f.Span); source.End-source.Start != f.Span.End-f.Span.Start {
					f.Span, f.Instead = &source, ""
				} else {
					f.Span = &source
				}
			}
		})
		one.Faults = slices.DeleteFunc(one.Faults, func(f Fault) bool {
			counts[identify(&f)]++
			return counts[identify(&f)] > 1
		})
		all.Include(nil, one)
	}
	return all.Map(func(f *Fault) { f.IsRefusal = f.IsRefusal && counts[identify(f)] >= len(outputs) })
}
