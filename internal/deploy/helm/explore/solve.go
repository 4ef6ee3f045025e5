package explore

import (
	"fmt"
	"reflect"
	"slices"
	"text/template"

	"github.com/capi-ls/capi-ls/internal/syntax/gotemplate"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
)

// These bound the search for one branch.
const (
	maxPlans = 4
	maxWork  = 3000
)

// Solver works out values for the branches of a chart. It is not safe for concurrent use.
type Solver struct {
	*Chart
	// Samples returns values that a path is known to take. An empty one, such as "" or 0, only shows a type.
	Samples func(manifest.Path) []any

	work    int
	sampled map[string][]any
}

// goal is what a term should come to.
type goal struct {
	isMet func(any) bool
	// offers are values from the text of the condition that may meet it.
	offers []any
}

func isTruthy(value any) bool {
	truth, _ := template.IsTrue(value)
	return truth
}

func toBe(truth bool) goal {
	return goal{isMet: func(value any) bool { return isTruthy(value) == truth }}
}

// Plans returns values that may lead into a branch of a template, those that change the least first.
// With twice, each loop around the branch, and its own, gets a second item.
func (s *Solver) Plans(t *Template, b *Branch, values map[string]any, twice bool) []Plan {
	s.work = 0
	plans := s.meetAll(b.when, nil, []Plan{{Values: values}})
	for i := range plans {
		if twice {
			plans[i] = s.double(t.top, b, plans[i])
		}
	}
	return slices.DeleteFunc(plans, func(p Plan) bool { return p.Changes == nil && !p.FindsObjects })
}

// Filled returns a plan with the absent values made up that are needed in each branch which it enters, and its start does not.
func (s *Solver) Filled(t *Template, p Plan, start map[string]any) Plan {
	return s.fill(t.top, p, Plan{Values: start}, false)
}

// meetAll takes the innermost condition first, since what it sets often meets the outer ones too.
func (s *Solver) meetAll(c, given *condition, plans []Plan) []Plan {
	for ; c != nil && c != given; c = c.outer {
		plans = s.meetEach(c.term, toBe(c.is), plans)
	}
	return plans
}

func (s *Solver) meetEach(t *term, g goal, plans []Plan) (met []Plan) {
	for _, p := range plans {
		met = append(met, s.meet(t, g, p)...)
	}
	return best(met)
}

func best(plans []Plan) (kept []Plan) {
	slices.SortStableFunc(plans, func(a, b Plan) int { return a.Cost() - b.Cost() })
	for _, p := range plans {
		isSame := func(other Plan) bool {
			return other.FindsObjects == p.FindsObjects && reflect.DeepEqual(other.Changes, p.Changes)
		}
		if len(kept) < maxPlans && !slices.ContainsFunc(kept, isSame) {
			kept = append(kept, p)
		}
	}
	return kept
}

// meet returns the ways to go on from a plan so that a term meets a goal.
func (s *Solver) meet(t *term, g goal, p Plan) []Plan {
	if s.work++; s.work > maxWork {
		return nil
	}
	switch t.kind {
	case ofValues:
		return s.meetValue(t.value, g, p)
	case ofChoice:
		return s.meetChoice(t, g, p)
	case ofCall:
		return s.meetCall(t, g, p)
	case ofMapping:
		if len(t.fields) == 0 && t.rest != nil {
			return s.meet(t.rest, g, p)
		}
	}
	value, isKnown := s.evaluate(t, p)
	if isKnown && !g.isMet(value) {
		return nil
	}
	p.isBlind = p.isBlind || !isKnown
	return []Plan{p}
}

func (s *Solver) meetValue(v *Value, g goal, p Plan) (met []Plan) {
	path := p.locate(s.Values, v)
	current := p.get(path)
	if g.isMet(current) {
		return []Plan{p.settling(path, g)}
	}
	if len(path) == 0 {
		return nil
	}
	add := func(value any, isShown, isGuess bool) {
		if !g.isMet(value) {
			return
		}
		if next := p.with(Change{Path: path, Value: value, isShown: isShown}); next.holds(path) {
			next.IsGuess = next.IsGuess || isGuess
			met = append(met, next.settling(path, g))
		}
	}
	for _, offer := range g.offers {
		if met == nil {
			add(offer, true, false)
		}
	}
	if met == nil {
		add(emptied(current), true, false)
	}
	if met != nil {
		return met
	}
	values, isGuess := s.madeUp(v, path, current)
	for _, value := range values {
		if _, isBool := value.(bool); met == nil || isGuess {
			add(value, isBool, isGuess)
		}
	}
	// A condition on the type of a value asks for one that the chart may not have as its default.
	for _, value := range append(ofEachType(path), nil, true, 1.0) {
		if met == nil {
			add(value, false, true)
		}
	}
	return met
}

// emptied returns the empty value of the same type.
func emptied(value any) any {
	switch value.(type) {
	case nil:
		return nil
	case map[string]any:
		return map[string]any{}
	case []any:
		return []any{}
	}
	return reflect.Zero(reflect.TypeOf(value)).Interface()
}

func ofEachType(path manifest.Path) []any {
	return []any{standIn(path), map[string]any{standIn(path.Child("key")): standIn(path)}, []any{standIn(path)}}
}

func (s *Solver) samples(path manifest.Path) []any {
	key := path.Pointer()
	if s.sampled == nil {
		s.sampled = map[string][]any{}
	}
	if _, isKnown := s.sampled[key]; !isKnown {
		s.sampled[key] = s.Samples(path)
	}
	return s.sampled[key]
}

// madeUp returns values that are not empty for a path. isGuess says that nothing shows its type, and there is then one of each.
func (s *Solver) madeUp(v *Value, path manifest.Path, current any) (values []any, isGuess bool) {
	for _, sample := range s.samples(path) {
		if isTruthy(sample) {
			values = append(values, sample)
		} else if current == nil {
			current = sample
		}
	}
	sampled, kind := len(values), reflect.ValueOf(current).Kind()
	each := v.Keys[Each]
	item := func(key string) any {
		if each == nil {
			return standIn(path.Child(key))
		}
		items, _ := s.madeUp(each, path.Child(key), nil)
		return items[0]
	}
	switch key := standIn(path.Child("key")); {
	case kind == reflect.Bool:
		values = append(values, true)
	case kind == reflect.Float64, kind == reflect.Int64, current == nil && v.shape == numberShape:
		values = append(values, 1.0)
	case v.shape == nameShape && (current == nil || kind == reflect.String):
		values = append(values, EmptyTemplate)
	case v.shape == versionShape && (current == nil || kind == reflect.String):
		values = append(values, placeholder.VersionStandIn(standIn(path)))
	case kind == reflect.String, current == nil && v.shape == textShape && v.Keys == nil:
		values = append(values, standIn(path))
	case kind == reflect.Slice, current == nil && v.shape != mappingShape && (each != nil || v.shape == listShape):
		values = append(values, []any{item("0")})
	case kind == reflect.Map, v.shape == mappingShape, v.Keys != nil:
		values = append(values, map[string]any{key: item(key)})
	case !v.IsWhole:
		values = append(values, true)
	default:
		return append(values, ofEachType(path)...), sampled == 0
	}
	return values, false
}

func (s *Solver) meetChoice(t *term, g goal, p Plan) (met []Plan) {
	remaining := []Plan{p} // those in which no earlier option applies
	for i, o := range t.options {
		taken := remaining
		if o.when != nil {
			taken = s.meetAll(o.when, o.given, s.meetEach(o.term, g, taken))
		} else if i == len(t.options)-1 || t.isUnordered {
			taken = s.meetEach(o.term, g, taken)
		} else {
			taken = s.meetEach(o.term, goal{func(value any) bool { return isTruthy(value) && g.isMet(value) }, g.offers}, taken)
		}
		switch met = append(met, taken...); {
		case changesNothing(met, []Plan{p}):
			return best(met)[:1]
		case t.isUnordered || i == len(t.options)-1:
		case o.when != nil:
			remaining = s.missAny(o.when, o.given, remaining)
		default:
			remaining = s.meetEach(o.term, toBe(false), remaining)
		}
	}
	return best(met)
}

// changesNothing reports whether one of some plans has cost no more than those that they came from, so that no other can be better.
func changesNothing(plans, from []Plan) bool {
	return len(from) > 0 && slices.ContainsFunc(plans, func(p Plan) bool { return !p.isBlind && p.Cost() <= from[0].Cost() })
}

// missAny returns the ways in which a condition does not hold.
func (s *Solver) missAny(c, given *condition, plans []Plan) (missed []Plan) {
	for ; c != nil && c != given && !changesNothing(missed, plans); c = c.outer {
		missed = append(missed, s.meetEach(c.term, toBe(!c.is), plans)...)
	}
	return best(missed)
}

func (s *Solver) meetCall(t *term, g goal, p Plan) (met []Plan) {
	switch t.function {
	case "lookup":
		p.FindsObjects = p.FindsObjects || !g.isMet(nil)
		return []Plan{p}
	case "and":
		if g.isMet(false) {
			for _, arg := range t.args {
				if met = append(met, s.meet(arg, toBe(false), p)...); changesNothing(met, []Plan{p}) {
					return best(met)[:1]
				}
			}
			return best(met)
		}
		met = []Plan{p}
		for _, arg := range slices.Backward(t.args) {
			met = s.meetEach(arg, toBe(true), met)
		}
		return met
	}
	// Each argument in turn is changed while the others stay as they are.
	args, unknowns := make([]any, len(t.args)), 0
	isKnown := make([]bool, len(t.args))
	for i, arg := range t.args {
		if args[i], isKnown[i] = s.evaluate(arg, p); !isKnown[i] {
			unknowns++
		}
	}
	for i, arg := range t.args {
		if arg.kind == ofConstant || unknowns > 1 || unknowns == 1 && isKnown[i] {
			continue
		}
		inner := goal{offers: slices.Clone(g.offers), isMet: func(value any) bool {
			result, err := apply(t.function, slices.Concat(args[:i], []any{value}, args[i+1:]))
			return err == nil && g.isMet(result)
		}}
		for j, other := range args {
			if j != i && (t.args[j].kind == ofConstant || t.args[j].kind == ofList) {
				inner.offers = append(inner.offers, suggestedBy(t.function, other)...)
			}
		}
		if t.function == "len" {
			inner.offers = nil
		}
		if met = append(met, s.meet(arg, inner, p)...); changesNothing(met, []Plan{p}) {
			return best(met)[:1]
		}
	}
	if _, isKnown := s.evaluate(t, p); met == nil && !isKnown {
		p.isBlind = true
		return []Plan{p}
	}
	return best(met)
}

func apply(function string, args []any) (any, error) {
	switch function {
	case presence:
		return args[0] != nil, nil
	case "toString": // as a template prints it
		if len(args) == 1 && args[0] == nil {
			return "", nil
		} else if len(args) == 1 && isScalar(args[0]) {
			return fmt.Sprint(args[0]), nil
		}
	}
	return gotemplate.Call(function, args...)
}

// evaluate returns what a term comes to with a plan's values, if that can be told.
func (s *Solver) evaluate(t *term, p Plan) (value any, isKnown bool) {
	if s.work++; s.work > maxWork {
		return nil, false
	}
	switch t.kind {
	case ofConstant:
		return t.constant, true
	case ofValues:
		return p.get(p.locate(s.Values, t.value)), true
	case ofChoice:
		if o := s.chosen(t, p); o != nil {
			return s.evaluate(o, p)
		}
	case ofMapping:
		if t.rest == nil {
			// Only its keys are told, since it may hold itself.
			fields := map[string]any{}
			for key := range t.fields {
				fields[key] = true
			}
			return fields, true
		}
	case ofList, ofCall:
		args := make([]any, len(t.args))
		for i, arg := range t.args {
			if args[i], isKnown = s.evaluate(arg, p); !isKnown && t.kind == ofCall {
				return nil, false
			} else if t.function == "and" && !isTruthy(args[i]) {
				return args[i], true
			}
		}
		if t.kind == ofList {
			return args, t.rest == nil
		}
		result, err := apply(t.function, args)
		return result, err == nil
	}
	return nil, false
}

// chosen returns the option of a choice that applies, or nil if that cannot be told.
func (s *Solver) chosen(t *term, p Plan) *term {
	for i, o := range t.options {
		when := o.when
		if when == nil {
			when = &condition{term: o.term, is: true}
		}
		holds := true
		for c := when; c != nil && c != o.given && holds && i < len(t.options)-1; c = c.outer {
			value, isKnown := s.evaluate(c.term, p)
			if !isKnown {
				return nil
			}
			holds = isTruthy(value) == c.is
		}
		if holds {
			return o.term
		}
	}
	return nil
}

// mayEnter reports whether the innermost condition of a branch may hold.
func (s *Solver) mayEnter(b *Branch, p Plan) bool {
	value, isKnown := s.evaluate(b.when.term, p)
	return !isKnown || isTruthy(value) == b.when.is
}

func (s *Solver) fill(b *Branch, p, start Plan, isNew bool) Plan {
	if isNew {
		for _, need := range b.needs {
			p = s.supply(need, p, func(v *Value, path manifest.Path) (any, bool) {
				values, isGuess := s.madeUp(v, path, nil)
				return values[0], isGuess
			})
		}
		for _, parent := range b.parents {
			p = s.supply(parent, p, func(v *Value, _ manifest.Path) (any, bool) {
				if v.Keys[Each] != nil && v.shape != mappingShape {
					return []any{nil}, false
				}
				return map[string]any{}, false
			})
		}
	}
	for _, inner := range b.inner {
		if s.work = 0; s.mayEnter(inner, p) {
			p = s.fill(inner, p, start, isNew || !s.mayEnter(inner, start))
		}
	}
	return p
}

// supply sets the value that a term is, if that is absent.
func (s *Solver) supply(t *term, p Plan, makeUp func(*Value, manifest.Path) (value any, isGuess bool)) Plan {
	if t.kind != ofValues && t.kind != ofChoice {
		return p
	}
	if value, isKnown := s.evaluate(t, p); !isKnown || value != nil {
		return p
	}
	isDone := false
	t.eachValue(func(v *Value) {
		path := p.locate(s.Values, v)
		if isDone || p.get(path) != nil || len(path) == 0 {
			return
		}
		// An item that was made up as a text turns out to be a mapping, but a value of the chart's own keeps its type.
		above := p.get(manifest.Present(p.Values, path))
		if written, _ := above.(string); isScalar(above) && !placeholder.IsUnknown(written) {
			return
		}
		value, isGuess := makeUp(v, path)
		if next := p.with(Change{Path: path, Value: value, isFiller: true}); next.holds(path) {
			p, isDone = next, true
			p.IsGuess = p.IsGuess || isGuess
		}
	})
	return p
}

// double gives a second item to each loop on the way from one branch to another inside it, the innermost first.
func (s *Solver) double(from, to *Branch, p Plan) Plan {
	for _, inner := range from.inner {
		for c := to.when; c != nil; c = c.outer {
			if c == inner.when {
				p = s.double(inner, to, p)
			}
		}
	}
	items := from.items
	for s.work = 0; items != nil && items.kind == ofChoice; {
		items = s.chosen(items, p)
	}
	if items == nil || items.kind != ofValues {
		return p
	}
	path := p.locate(s.Values, items.value)
	switch collection := p.get(path).(type) {
	case []any:
		if len(collection) == 1 {
			return p.with(Change{Path: path, Value: []any{collection[0], another(collection[0])}})
		}
	case map[string]any:
		if keys := manifest.Keys(collection); len(keys) == 1 {
			return p.with(Change{Path: path.Child(standIn(path.Child("second key"))), Value: another(collection[keys[0]])})
		}
	}
	return p
}
