package kustomize

import (
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/resid"

	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

// This file works out, without building, which steps may concern each object of a run. It may name too many, and never too few.

// member is an object that one step brings into a run.
type member struct {
	from *step
	// index is its place among the step's sources.
	index int
	// steps may change it.
	steps []*step
	// names and namespaces are all that it may have had so far. isWild marks one that may have any, and any kind.
	names, namespaces []string
	isWild            bool
}

func (m *member) source() *Source { return m.from.sources()[m.index] }

// plan is the members of a run, in order, and how its steps tie them together.
type plan struct {
	*run
	members []*member
	// needs has the members that a step reads, or fails without.
	needs map[*step][]int
	// includers has the step that includes each layer.
	includers map[*layer]*step
	// idle are the steps that concern no member. They may fail all the same.
	idle []*step
	// isEntangled marks a run in which any object may depend on any other.
	isEntangled bool

	// byName and wild list members in the order in which they became so.
	byName map[string][]int
	wild   []int
}

func planOf(r *run, scope *layer) *plan {
	p := &plan{run: r, needs: map[*step][]int{}, includers: map[*layer]*step{}, byName: map[string][]int{}}
	p.addLayer(scope, 0)
	return p
}

// addLayer adds a layer whose steps work on the members from first on.
func (p *plan) addLayer(l *layer, first int) {
	// Configurations may name references between any kinds.
	p.isEntangled = p.isEntangled || len(l.files) > 0
	for _, s := range l.steps {
		switch {
		case !p.includes(s):
		case s.included != nil && s.stage == componentStage:
			p.includers[s.included] = s
			p.addLayer(s.included, first)
		case s.included != nil:
			p.includers[s.included] = s
			p.addLayer(s.included, len(p.members))
		case s.file != nil:
			p.addMembers(s)
		case s.generator != nil:
			p.addGenerator(s, first)
		case s.patch != nil:
			p.addPatch(s, first)
		case s.replacement != nil:
			p.addReplacement(s, first)
		case s.variable != nil || strings.Contains(s.setting.config, "ReplicaCountTransformer"):
			p.isEntangled = true
		default:
			p.addSetting(s, first)
		}
	}
}

func (p *plan) addMembers(s *step) {
	for i, source := range s.sources() {
		p.members = append(p.members, &member{from: s, index: i, namespaces: []string{source.Namespace}})
		p.addName(len(p.members)-1, source.Name)
		if source.Kind == "Namespace" { // the namespace of a kustomization becomes its name
			p.makeWild(len(p.members) - 1)
		}
	}
}

// maxNames bounds the names that are kept for one member. Each prefix doubles them.
const maxNames = 64

func (p *plan) addName(i int, name string) {
	if m := p.members[i]; len(m.names) >= maxNames {
		p.makeWild(i)
	} else if !slices.Contains(m.names, name) {
		m.names, p.byName[name] = append(m.names, name), append(p.byName[name], i)
	}
}

func (p *plan) makeWild(members ...int) {
	for _, i := range members {
		if !p.members[i].isWild {
			p.members[i].isWild, p.wild = true, append(p.wild, i)
		}
	}
}

func (p *plan) attach(s *step, members []int) {
	if len(members) == 0 {
		p.idle = append(p.idle, s)
	}
	for _, i := range members {
		p.members[i].steps = append(p.members[i].steps, s)
	}
}

// tie attaches a step that must see all of some members at once.
func (p *plan) tie(s *step, members []int) {
	p.needs[s] = members
	p.attach(s, members)
}

func isPattern(s string) bool { return regexp.QuoteMeta(s) != s }

// selected returns the members from first on that a selector may match.
func (p *plan) selected(wanted resid.ResId, first int) (found []int) {
	if wanted.Name == "" || isPattern(wanted.Name) {
		pattern, err := regexp.Compile("^(?:" + wanted.Name + ")$")
		matches := func(name string) bool { return name == wanted.Name || pattern.MatchString(name) }
		for i, m := range p.members[first:] {
			if wanted.Name == "" || err != nil || m.isWild || slices.ContainsFunc(m.names, matches) {
				found = append(found, first+i)
			}
		}
	} else {
		// What was listed since the layer began is the end of each list.
		for _, list := range [][]int{p.byName[wanted.Name], p.wild} {
			for i := len(list) - 1; i >= 0 && list[i] >= first; i-- {
				found = append(found, list[i])
			}
		}
		slices.Sort(found)
	}
	isExact := wanted.Namespace != "" && wanted.Namespace != resid.DefaultNamespace && wanted.Namespace[0] != '_' &&
		!isPattern(wanted.Namespace)
	return slices.DeleteFunc(slices.Compact(found), func(i int) bool {
		m := p.members[i]
		return !m.isWild && (!matchesPattern(wanted.Kind, m.source().Kind) || isExact && !slices.Contains(m.namespaces, wanted.Namespace))
	})
}

// addGenerator ties a generator to the objects of its name, which it merges into or collides with.
func (p *plan) addGenerator(s *step, first int) {
	p.addMembers(s)
	own := len(p.members) - 1
	namesakes := p.selected(resid.ResId{Gvk: resid.Gvk{Kind: s.generator.source.Kind}, Name: s.generator.source.Name}, first)
	if p.tie(s, append(namesakes, own)); len(namesakes) > 1 {
		p.makeWild(own) // it takes over their names
	}
}

var namePath = manifest.P("metadata.name")

// changesIdentity reports whether a write to a field may give an object another kind, name or namespace.
func changesIdentity(path manifest.Path) bool {
	return slices.ContainsFunc(identityPaths[1:], path.Overlaps)
}

func (p *plan) addPatch(s *step, first int) {
	var targets []int
	if target := s.patch.Target; target != nil {
		targets = p.selected(target.ResId, first)
		p.attach(s, targets)
	} else {
		wanted := s.patch.identity()
		targets = p.selected(resid.ResId{Gvk: resid.Gvk{Kind: wanted.kind}, Name: wanted.name, Namespace: wanted.namespace}, first)
		p.tie(s, targets)
	}
	if s.patch.Options != nil {
		p.makeWild(targets...)
	}
	for i, o := range s.patch.operations() {
		name := manifest.String(manifest.List(s.patch.value(), nil)[i], manifest.Path{"value"})
		switch {
		case o.path.Equal(namePath) && name != "" && len(o.from) == 0:
			for _, target := range targets {
				p.addName(target, name)
			}
		case changesIdentity(o.path) || o.op == "move" && changesIdentity(o.from):
			p.makeWild(targets...)
		}
	}
}

func (p *plan) addReplacement(s *step, first int) {
	if source := s.replacement.Source; source != nil {
		p.needs[s] = p.selected(source.ResId, first)
	}
	var all []int
	for _, target := range s.replacement.Targets {
		if target == nil || target.Select == nil {
			continue
		}
		targets := p.selected(target.Select.ResId, first)
		renames := func(written string) bool { return changesIdentity(parseFieldPath(written).plainPart()) }
		if all = append(all, targets...); slices.ContainsFunc(fieldPathsOf(target), renames) {
			p.makeWild(targets...)
		}
	}
	p.attach(s, all)
}

func (p *plan) addSetting(s *step, first int) {
	var k types.Kustomization
	if s.setting.apply != nil {
		s.setting.apply(&k)
	}
	if k.Replicas != nil {
		p.tie(s, p.selected(resid.ResId{Name: k.Replicas[0].Name}, first))
		return
	}
	all := p.selected(resid.ResId{}, first)
	p.attach(s, all)
	for _, i := range all {
		switch m := p.members[i]; {
		case s.setting.config != "": // it writes wherever its field specs say
			p.makeWild(i)
		case k.Namespace != "":
			m.namespaces = append(m.namespaces, k.Namespace)
		case k.NamePrefix+k.NameSuffix != "":
			for _, name := range m.names {
				p.addName(i, k.NamePrefix+name+k.NameSuffix)
			}
		}
	}
}
