package explore

import (
	"maps"
	"slices"

	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

// term is what an expression of a template comes to, told without knowing the values.
type term struct {
	kind termKind
	// value is set for ofValues, and constant for ofConstant.
	value    *Value
	constant any
	// function is set for ofCall. args are its arguments, or the items of a list.
	function string
	args     []*term
	// fields are the entries of a mapping whose keys are known, and rest stands for any others. A template may change both.
	fields map[string]*term
	rest   *term
	// loops is how many loops lie around the place that made a mapping.
	loops   int
	options []option
	// isUnordered marks a choice of which any option may be taken, as an item of a list is.
	isUnordered bool
	isWhole     bool
}

type termKind int

const (
	ofUnknown termKind = iota
	ofValues
	ofConstant
	ofCall
	ofList
	ofMapping
	// ofChoice is the first of its options that applies, or else the last.
	ofChoice
)

// option applies when its condition holds, or if it has none, when its term is true.
type option struct {
	// when is the condition, up to and without given, which holds wherever the option is asked for.
	when, given *condition
	*term
}

var unknown = &term{isWhole: true}

func constant(value any) *term { return &term{kind: ofConstant, constant: value} }

func (v *Value) asTerm() *term {
	if v.term == nil {
		v.term = &term{kind: ofValues, value: v}
	}
	return v.term
}

// maxOptions bounds the places that a term may stand for, since each key that is read of it is read of them all.
const maxOptions = 32

func choice(options []option, isUnordered bool) *term {
	var kept []option
	for i, o := range options {
		isAbsent := o.kind == ofConstant && o.constant == nil && o.when == nil
		if !isAbsent && !slices.Contains(kept, o) || i == len(options)-1 {
			kept = append(kept, o)
		}
	}
	chosen := &term{kind: ofChoice, options: kept, isUnordered: isUnordered}
	switch {
	case len(kept) == 0:
		return unknown
	case len(kept) == 1 && kept[0].when == nil:
		return kept[0].term
	case chosen.breadth() > maxOptions:
		chosen.passOn()
		return unknown
	}
	return chosen
}

func (t *term) breadth() (n int) {
	for _, o := range t.options {
		n += o.breadth()
	}
	return max(n, 1)
}

func firstOf(terms ...*term) *term { return choice(asOptions(terms), false) }

func anyOf(terms ...*term) *term { return choice(asOptions(terms), true) }

func asOptions(terms []*term) (options []option) {
	for _, t := range terms {
		options = append(options, option{term: t})
	}
	return options
}

// mapOptions returns a choice with something done to each option.
func (t *term) mapOptions(change func(*term) *term) *term {
	options := slices.Clone(t.options)
	for i := range options {
		options[i].term = change(options[i].term)
	}
	return choice(options, t.isUnordered)
}

// eachValue visits the values that a term may be.
func (t *term) eachValue(visit func(*Value)) {
	if t.kind == ofValues {
		visit(t.value)
	}
	for _, o := range t.options {
		o.eachValue(visit)
	}
}

func (t *term) parts() []*term {
	parts := slices.Clone(t.args)
	for _, key := range manifest.Keys(t.fields) {
		parts = append(parts, t.fields[key])
	}
	if t.rest != nil {
		parts = append(parts, t.rest)
	}
	return parts
}

// passOn notes that all which is in a term may be read.
func (t *term) passOn() {
	if t.isWhole || t.kind == ofCall { // a call has passed on its arguments if its result can hold them
		return
	}
	if t.isWhole = true; t.kind == ofValues {
		t.value.IsWhole = true
	}
	for _, o := range t.options {
		o.passOn()
	}
	for _, part := range t.parts() {
		part.passOn()
	}
}

func (t *term) hasShape(s shape) {
	t.eachValue(func(v *Value) {
		if v.shape == anyShape || v.shape == textShape {
			v.shape = s
		}
	})
}

// copied returns a mapping that can be changed without changing the term.
func (t *term) copied() *term {
	if t.kind != ofMapping {
		return t
	}
	return &term{kind: ofMapping, fields: maps.Clone(t.fields), rest: t.rest, loops: t.loops}
}
