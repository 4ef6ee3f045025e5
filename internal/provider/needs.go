package provider

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/google/cel-go/common/types"

	"github.com/capi-ls/capi-ls/internal/input/config"
	"github.com/capi-ls/capi-ls/internal/input/pack"
	"github.com/capi-ls/capi-ls/internal/provider/builtin"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// Want is something that a controller needs, and that the objects do not give it.
type Want struct {
	Rule *pack.Rule
	// At is the field to change, which may be absent. Inside narrows it to a part of its string.
	At     Read
	Inside *text.Span
	// Message is a whole sentence.
	Message string
	// Reads are the fields that led to it, in order.
	Reads []Read
	// Fix is in the object of At.
	Fix *Fix
}

// builtinOnly stands in for nil, so that its look-ups are kept too.
var builtinOnly = new(Packs)

// controlled returns what each pack knows about the controller of a kind: the team's first, and Cluster API's own contracts last.
func (p *Packs) controlled(r role) []*pack.Kind {
	p = cmp.Or(p, builtinOnly)
	key := [2]string{r.group, r.kind}
	kinds, isKnown := p.controllers.Load(key)
	if !isKnown {
		kinds, _ = p.controllers.LoadOrStore(key, findControlled(p.Own, r))
	}
	return kinds.([]*pack.Kind)
}

func findControlled(own []*pack.Pack, r role) (kinds []*pack.Kind) {
	take := func(from *pack.Pack) {
		if from != nil {
			for _, kind := range from.Kinds {
				if kind.Covers(r.group, r.kind) && !kind.IsEmpty() {
					kinds = append(kinds, kind)
				}
			}
		}
	}
	for _, from := range own {
		take(from)
	}
	take(builtin.Of(r.kind).Needs())
	take(builtin.Named(config.CoreProvider).Needs())
	return kinds
}

// fact returns the first entry that states a fact, or nil.
func (p *Packs) fact(r role, name string) (*pack.Kind, pack.Expression) {
	for _, known := range p.controlled(r) {
		if expression, isStated := known.Facts[name]; isStated {
			return known, expression
		}
	}
	return nil, pack.Expression{}
}

// HasNeeds reports whether some pack has needs for a kind.
func (p *Packs) HasNeeds(group, kind string) bool {
	return slices.ContainsFunc(p.rolesOf(group, kind), func(r role) bool {
		return slices.ContainsFunc(p.controlled(r), func(known *pack.Kind) bool { return known.Needs != nil })
	})
}

// survey is one run of the needs of one object at one site.
type survey struct {
	packs    *Packs
	site     Site
	subjects map[Node]*subject
	wants    []Want
	depth    int
	err      error
}

// Wants returns what the controller of an object would lack at a site. The error is about an expression of a pack that failed.
func (p *Packs) Wants(node Node, site Site) ([]Want, error) {
	s := &survey{packs: p, site: site, subjects: map[Node]*subject{}}
	if s.load(node) == nil {
		return nil, nil
	}
	for _, r := range p.rolesOf(node.Type()) {
		for _, known := range p.controlled(r) {
			s.run(known.Needs, position{s.session(known, view{role: r, subject: s.load(node), group: site.Group}), r.spec, nil, nil})
		}
	}
	return s.wants, s.err
}

func (s *survey) load(node Node) *subject {
	loaded, isKnown := s.subjects[node]
	if !isKnown && node != nil {
		if object := node.Load(); object != nil {
			loaded = new(Webhook).subject(*object)
			loaded.node, loaded.survey = node, s
		}
		s.subjects[node] = loaded
	}
	return loaded
}

// session prepares the expressions of one pack for one object. A built-in need serves several API versions, and kinds of other
// providers, so a field that one of them lacks is only unknown.
func (s *survey) session(known *pack.Kind, of view) *session {
	from := known.Pack
	return &session{
		part: part{Kind: known, release: cmp.Or(s.packs.pinned(known.Name), from.ReadAt)}, object: of.subject, view: &of,
		mayLackFields: from.IsBuiltin, isMetered: !from.IsBuiltin || of.isLarge(),
	}
}

// position is the scope of a need, with what the groups around it have read.
type position struct {
	*session
	path  manifest.Path
	match *match
	reads []Read
}

// match is one match of a pattern in a string. Its span is that of the pattern's first group, if it has one.
type match struct {
	text string
	span text.Span
}

func (s *survey) run(rules []*pack.Rule, from position) {
	for _, rule := range rules {
		for _, at := range s.positions(rule, from) {
			e := at.evaluation(rule)
			if e.holds(rule.When) && !e.sawUnknown {
				at.reads = e.inGraph
				s.run(rule.Rules, at)
				if rule.Message.Text != "" && e.holds(rule.Refuse) && !e.sawUnknown {
					s.add(rule, at, e)
				}
			}
			s.err = cmp.Or(s.err, e.err)
		}
	}
}

func (at position) evaluation(rule *pack.Rule) *evaluation {
	seen := &observations{inGraph: slices.Clip(at.reads)}
	return &evaluation{session: at.session, file: rule.File, path: at.path, match: at.match, observations: seen}
}

// positions returns the places below another at which a need applies.
func (s *survey) positions(rule *pack.Rule, from position) (found []position) {
	if !s.isGiven(rule.Given, from.view) {
		return nil
	}
	if rule.In == pack.InMetadata {
		from.path = manifest.Path{"metadata"}
	} else if rule.In != "" {
		other, isKnown := s.neighbour(rule.In, from.view.group, new(observations)).(view)
		if !isKnown {
			return nil
		}
		from.reads = append(slices.Clip(from.reads), Read{from.object.node, manifest.Path{"kind"}})
		if other.group.Owner == nil {
			other.group = from.view.group
		}
		from.session, from.path, from.match = s.session(from.Kind, other), other.spec, nil
	}
	paths := from.matches(rule.Scope, from.path)
	if rule.Referring != "" && paths != nil {
		paths = nil
		for _, link := range s.links(from.object) {
			if strings.HasSuffix(link.Kind, rule.Referring) {
				paths = append(paths, link.Path.Parent())
			}
		}
	}
	for _, from.path = range paths {
		value, _ := manifest.Get(from.object.Value, from.path)
		switch {
		case from.object.isUnknown(from.path, value):
		case rule.Matching == nil:
			found = append(found, from)
		default:
			found = append(found, from.eachMatch(rule.Matching, value)...)
		}
	}
	return found
}

func (s *survey) links(of *subject) []Link {
	group, kind := of.node.Type()
	return s.packs.Links(group, kind, of.Value)
}

// isGiven reports whether some pack states a fact, which is written as "machine.metadataKeys". No fact at all is given too.
func (s *survey) isGiven(fact string, own *view) bool {
	if fact == "" {
		return true
	}
	name, fact, _ := strings.Cut(fact, ".")
	of, isKnown := *own, true
	if name != "object" {
		of, isKnown = s.neighbour(name, own.group, new(observations)).(view)
	}
	return isKnown && of.IsSet(types.String(fact)) == types.True
}

func (at position) eachMatch(pattern *pack.Pattern, within any) (found []position) {
	manifest.Walk(within, slices.Clone(at.path), func(path manifest.Path, value any) {
		written, _ := value.(string)
		for _, bounds := range pattern.FindAllStringSubmatchIndex(written, -1) {
			if len(bounds) > 2 && bounds[2] >= 0 {
				bounds = bounds[2:]
			}
			span := text.Span{Start: bounds[0], End: bounds[1]}
			if !placeholder.IsUnknown(span.In(written)) && !at.object.isUnknown(path, value) {
				found = append(found, position{at.session, slices.Clone(path), &match{span.In(written), span}, at.reads})
			}
		}
	})
	return found
}

func (s *survey) add(rule *pack.Rule, at position, e *evaluation) {
	want := Want{Rule: rule, At: Read{at.object.node, at.path.Child(rule.Field...)}, Reads: e.inGraph}
	if at.match != nil {
		want.Inside = &at.match.span
	}
	want.Message = fmt.Sprint(e.fillIn(rule.Message.Text, rule.Message.Line))
	if rule.Caveat != "" {
		want.Message += "; " + rule.Caveat
	}
	if rule.Blame.Text != "" {
		at.reads = nil
		blamed := at.evaluation(rule)
		blamed.evaluate(rule.Blame)
		for _, read := range blamed.inGraph {
			value, _ := manifest.Get(s.load(read.Node).Value, read.Path)
			if name := manifest.TypeName(value); len(read.Path) > 1 && name != "null" && name != "object" && name != "array" {
				want.At, want.Inside = read, nil
			}
		}
	}
	if want.At.Node == at.object.node && want.Inside == nil {
		want.Fix = e.fix(rule.Fix, want.At.Path)
	}
	s.wants = append(s.wants, want)
}
