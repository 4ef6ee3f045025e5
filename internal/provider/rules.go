package provider

import (
	"cmp"
	"fmt"
	"slices"
	"sync"

	"github.com/capi-ls/capi-ls/internal/input/pack"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// Fault is one reason for which a provider refuses an object, or cannot work with it.
type Fault struct {
	Rule *pack.Rule
	// Path is in the object with its defaults, so the author may not have written it.
	Path  manifest.Path
	OnKey bool
	// Message goes on from the name of the field. It is "" for a change to an immutable field.
	Message string
	// Reads are the fields that led to the fault.
	Reads []manifest.Path
	Fix   *Fix
	Terms
}

// Terms are what a rule takes over from the groups that it is nested in.
type Terms struct {
	Only pack.Operation
	// Gate is the provider's feature gate that lifts the rule.
	Gate string
	// Caveat says why else a cluster may accept the object after all.
	Caveat string
	// Controller marks an object that is accepted, and then does not work.
	Controller bool
}

// IsCertain reports whether a cluster surely refuses the object.
func (t Terms) IsCertain() bool { return t.Gate == "" && t.Caveat == "" && !t.Controller }

// SameAs reports whether two faults come from one rule at one field.
func (f Fault) SameAs(other Fault) bool { return f.Rule == other.Rule && f.Path.Equal(other.Path) }

// Fix gives a field a value, or with a nil Value removes it.
type Fix struct {
	Path  manifest.Path
	Value any
}

// Verdict is what the rules make of an object.
type Verdict struct {
	Faults []Fault
	// Err is about the rules that could not be evaluated.
	Err error
}

// Refuses reports whether a cluster surely refuses the object.
func (v Verdict) Refuses() bool { return slices.ContainsFunc(v.Faults, Fault.IsCertain) }

// Cluster finds the Cluster that an object belongs to, or returns nil. It is called only if a rule asks, and may be nil itself.
type Cluster func() *Object

// Create judges a new object, which has its defaults.
func (w *Webhook) Create(object Object, cluster Cluster) Verdict {
	return w.judge(object, nil, cluster)
}

func (w *Webhook) judge(object Object, old *subject, cluster Cluster) (verdict Verdict) {
	if w == nil {
		return verdict
	}
	for _, p := range w.parts {
		j := judge{session: w.newSession(p, w.subject(object), cluster), Webhook: w}
		j.old, j.object.isJudged = old, true
		j.run(p.Rules, nil, Terms{Caveat: p.caveat}, nil)
		verdict = Verdict{append(verdict.Faults, j.faults...), cmp.Or(verdict.Err, j.err)}
	}
	return verdict
}

func (w *Webhook) subject(object Object) *subject {
	return &subject{
		Object: object, canonical: sync.OnceValue(func() any { return w.canonical(object.Value, w.root) }),
		isLarge: sync.OnceValue(func() bool { return manifest.Exceeds(object.Value, largeObject) }),
	}
}

// largeObject is how many values an object may have before even a built-in rule, which at worst compares all pairs of items in
// a list, needs a limit.
const largeObject = 500

func (w *Webhook) newSession(p part, object *subject, cluster Cluster) *session {
	s := &session{part: p, object: object, mayLackFields: p.Pack.IsBuiltin && !w.isProven}
	s.isMetered = !p.Pack.IsBuiltin || object.isLarge()
	s.cluster = sync.OnceValue(func() *subject {
		if cluster != nil {
			if found := cluster(); found != nil {
				return new(Webhook).subject(*found)
			}
		}
		return nil
	})
	return s
}

type judge struct {
	*session
	*Webhook
	faults []Fault
}

func (j *judge) run(rules []*pack.Rule, from manifest.Path, outer Terms, reads []manifest.Path) {
	skipped := pack.Update
	if j.old != nil {
		skipped = pack.Create
	}
	for _, rule := range rules {
		if isOnlyImmutable := rule.Message.Text == "" && rule.Rules == nil; rule.Only == skipped || isOnlyImmutable && j.old == nil {
			continue
		}
		terms := Terms{
			cmp.Or(rule.Only, outer.Only), cmp.Or(rule.Gate, outer.Gate), cmp.Or(rule.Caveat, outer.Caveat), rule.Controller || outer.Controller,
		}
		for _, path := range j.matches(rule.Scope, from) {
			if value, _ := manifest.Get(j.object.Value, path); !j.object.isUnknown(path, value) {
				seen := &observations{reads: slices.Clip(reads)}
				j.apply(rule, &evaluation{session: j.session, file: rule.File, path: path, observations: seen}, terms)
			}
		}
	}
}

func (j *judge) apply(rule *pack.Rule, e *evaluation, terms Terms) {
	if !e.holds(rule.When) || e.sawUnknown {
		return
	}
	j.run(rule.Rules, e.path, terms, e.reads)
	for _, path := range rule.Immutable {
		if changed := j.change(rule, e.path, e.path.Child(path...)); changed != nil {
			j.add(Fault{Rule: rule, Path: changed, Terms: terms})
		}
	}
	if rule.Message.Text == "" || !e.holds(rule.Refuse) || e.sawUnknown {
		return
	}
	fault := Fault{Rule: rule, Path: e.path.Child(rule.Field...), OnKey: rule.OnKey, Reads: e.reads, Terms: terms}
	fault.Message = fmt.Sprint(e.fillIn(rule.Message.Text, rule.Message.Line))
	fault.Fix = e.fix(rule.Fix, fault.Path)
	j.add(fault)
}

// add keeps one fault for each field, and the certain one if there are several.
func (j *judge) add(fault Fault) {
	at := slices.IndexFunc(j.faults, func(known Fault) bool { return known.Path.Equal(fault.Path) && known.Only == fault.Only })
	if at < 0 {
		j.faults = append(j.faults, fault)
	} else if fault.IsCertain() && !j.faults[at].IsCertain() {
		j.faults[at] = fault
	}
}

func (e *evaluation) fix(offered *pack.Fix, path manifest.Path) *Fix {
	if offered == nil {
		return nil
	}
	if offered.Field != nil {
		path = e.path.Child(offered.Field...)
	} else if offered.Sibling != "" {
		path = e.path.Parent().Child(offered.Sibling)
	}
	if offered.Remove {
		return &Fix{Path: path}
	}
	if offered.Value != nil {
		if value := e.fillIn(offered.Value.JSON, offered.Value.Line); !e.sawUnknown && value != nil && value != "" {
			return &Fix{path, value}
		}
	}
	if near := text.Nearest(manifest.String(e.object.Value, path), offered.Nearest); near != "" {
		return &Fix{path, near}
	}
	return nil
}
