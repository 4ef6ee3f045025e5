package rule

import (
	"sync"

	"github.com/capi-ls/capi-ls/internal/check/analysis"
	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/input/pack"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/shape"
)

// Pass is one rule's look at one object. All that lies outside the object comes through the Reader, so that the result can be kept.
type Pass struct {
	*Reporter
	*analysis.Reader
	memo
	Object *build.Object
	View   model.View

	// OwnClass is the object as a class, or its class if it is a Cluster, or nil.
	OwnClass func() *analysis.Class
	// Simulation is nil for anything but a Cluster.
	Simulation func() *analysis.Simulation
	Admission  func() analysis.Admission
}

// NewPass returns the pass that all rules share for one object.
func NewPass(reader *analysis.Reader, object *build.Object) *Pass {
	p := &Pass{Reader: reader, memo: memo{}, Object: object, View: model.ViewOf(object.Value)}
	p.OwnClass, p.Simulation, p.Admission = sync.OnceValue(p.findClass), sync.OnceValue(p.simulate), sync.OnceValue(p.admit)
	return p
}

// memo holds what the rules share about the subject of one pass, by the function that works it out.
type memo map[*byte]any

func (m memo) shared() memo { return m }

// Once returns a function that works something out when the first rule of a pass asks for it, and then gives the same to the others.
func Once[P interface{ shared() memo }, T any](find func(P) T) func(P) T {
	key := new(byte)
	return func(p P) T {
		if _, isKnown := p.shared()[key]; !isKnown {
			p.shared()[key] = find(p)
		}
		return p.shared()[key].(T)
	}
}

func (p *Pass) findClass() *analysis.Class {
	if p.Object.Is("ClusterClass") {
		return p.Class(p.Object)
	}
	return p.ClassOf(p.Object)
}

func (p *Pass) simulate() *analysis.Simulation {
	if !p.Object.Is("Cluster") {
		return nil
	}
	return p.Simulate(p.Object)
}

func (p *Pass) admit() analysis.Admission {
	if simulation := p.Simulation(); simulation != nil {
		return simulation.Admission
	}
	return p.Admit(p.Object)
}

// At returns the place of one of the object's values.
func (p *Pass) At(path manifest.Path) Place { return ValueOf(p.Object, path) }

// AtKey returns the place of one of the object's keys.
func (p *Pass) AtKey(path manifest.Path) Place { return KeyOf(p.Object, path) }

// Get returns one of the object's values, or nil.
func (p *Pass) Get(path manifest.Path) any {
	value, _ := manifest.Get(p.Object.Value, path)
	return value
}

// Has reports whether the object has a value at a path.
func (p *Pass) Has(path manifest.Path) bool { return manifest.Has(p.Object.Value, path) }

// HasKey is Has, and also counts a key with nothing after it.
func (p *Pass) HasKey(path manifest.Path) bool {
	_, present := manifest.Get(p.Object.Value, path)
	return present
}

// StringAt returns one of the object's strings, or "".
func (p *Pass) StringAt(path manifest.Path) string { return manifest.String(p.Object.Value, path) }

// SchemaAt returns the schema of one of the object's fields. It looks into a Cluster's variables too.
func (p *Pass) SchemaAt(path manifest.Path) *shape.Schema {
	if class := p.OwnClass(); class != nil && model.IsVariableValue(path) {
		return class.ValueSchema(p.Object.Value, path)
	}
	return shape.At(p.Schema(p.Object).Schema(), path)
}

// TemplateRole returns the role of the objects that this one is a template for, or "" if it is no template.
func (p *Pass) TemplateRole() (role model.Role, isTemplate bool) {
	if role, isTemplate = model.RoleOf(p.Object.Group(), p.Object.Kind); !isTemplate {
		return "", false
	}
	return role, true
}

// KnownKinds returns what the rule packs know about a kind.
func (p *Pass) KnownKinds(group, kind string) []*pack.Kind {
	return p.Target().Packs.Kinds(group, kind)
}

// Source returns the text that wrote a field of an object, before placeholders were substituted.
func (p *Pass) Source(object *build.Object, path manifest.Path) string {
	p.Pin(object)
	origin := object.Origin(path)
	return origin.Locate().Node.Span.In(origin.File.Text)
}

// UsesPlaceholder reports whether the text that wrote a field of an object holds a placeholder, with a value or without.
func (p *Pass) UsesPlaceholder(object *build.Object, path manifest.Path) bool {
	p.Pin(object)
	origin := object.Origin(path)
	return len(origin.Written.Document.File.Expansion.UsesIn(origin.Locate().Node.Span)) > 0
}

// ForKind runs a check on the objects of one core kind alone.
func ForKind(kind string, run Check) Check {
	return func(p *Pass) {
		if p.Object.Is(kind) {
			run(p)
		}
	}
}
