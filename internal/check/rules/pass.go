package rules

import (
	"sync"

	"github.com/capi-ls/capi-ls/internal/check/analysis"
	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/input/pack"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/shape"
)

// pass is one rule's look at one object.
type pass struct {
	*reporter
	*facts
}

// facts is what the rules share about one object. Each is worked out when the first rule asks for it.
// All that lies outside the object comes through the Reader, so that the result can be kept.
type facts struct {
	*analysis.Reader
	object *build.Object
	view   model.View

	// class is the object as a class, or its class if it is a Cluster, or nil.
	class func() *analysis.Class
	// simulation is nil for anything but a Cluster.
	simulation func() *analysis.Simulation
	admission  func() analysis.Admission

	ownType    func() typeProblem
	refusals   func() []refusal
	objections func() objections
	references func() []reference
	operations func() []operation
	reads      func() []read
	trials     func() []*trial
	nodes      func() []*node
}

func newFacts(reader *analysis.Reader, object *build.Object) *facts {
	f := &facts{Reader: reader, object: object, view: model.ViewOf(object.Value)}
	f.class, f.simulation, f.admission = sync.OnceValue(f.findClass), sync.OnceValue(f.simulate), sync.OnceValue(f.admit)
	f.ownType, f.refusals, f.references = sync.OnceValue(f.judgeOwnType), sync.OnceValue(f.sortFaults), sync.OnceValue(f.sortReferences)
	f.operations, f.reads, f.trials = sync.OnceValue(f.sortOperations), sync.OnceValue(f.sortReads), sync.OnceValue(f.runTrials)
	f.objections = sync.OnceValue(func() objections { return f.objectionsTo(f.object, f.admission()) })
	f.nodes = sync.OnceValue(f.findNodes)
	return f
}

func (f *facts) findClass() *analysis.Class {
	if f.object.Is("ClusterClass") {
		return f.Class(f.object)
	}
	return f.ClassOf(f.object)
}

func (f *facts) simulate() *analysis.Simulation {
	if !f.object.Is("Cluster") {
		return nil
	}
	return f.Simulate(f.object)
}

func (f *facts) admit() analysis.Admission {
	if simulation := f.simulation(); simulation != nil {
		return simulation.Admission
	}
	return f.Admit(f.object)
}

// at returns the place of one of the object's values, and atKey that of its key.
func (f *facts) at(path manifest.Path) Place { return valueOf(f.object, path) }

func (f *facts) atKey(path manifest.Path) Place { return keyOf(f.object, path) }

func (f *facts) get(path manifest.Path) any {
	value, _ := manifest.Get(f.object.Value, path)
	return value
}

// has reports whether the object has a value at a path. hasKey also counts a key with nothing after it.
func (f *facts) has(path manifest.Path) bool { return manifest.Has(f.object.Value, path) }

func (f *facts) hasKey(path manifest.Path) bool {
	_, present := manifest.Get(f.object.Value, path)
	return present
}

func (f *facts) stringAt(path manifest.Path) string { return manifest.String(f.object.Value, path) }

// schemaAt returns the schema of one of the object's fields. It looks into a Cluster's variables too.
func (f *facts) schemaAt(path manifest.Path) *shape.Schema {
	if class := f.class(); class != nil && model.IsVariableValue(path) {
		return class.ValueSchema(f.object.Value, path)
	}
	return shape.At(f.Schema(f.object).Schema(), path)
}

// templateRole returns the role of the objects that this one is a template for, or "" if it is no template.
func (f *facts) templateRole() (role model.Role, isTemplate bool) {
	if role, isTemplate = model.RoleOf(f.object.Group(), f.object.Kind); !isTemplate {
		return "", false
	}
	return role, true
}

// known returns what the rule packs know about a kind.
func (f *facts) known(group, kind string) []*pack.Kind { return f.Target().Packs.Kinds(group, kind) }

// source returns the text that wrote a field of an object, before placeholders were substituted.
func (f *facts) source(object *build.Object, path manifest.Path) string {
	f.Pin(object)
	origin := object.Origin(path)
	return origin.Locate().Node.Span.In(origin.File.Text)
}

// usesPlaceholder reports whether the text that wrote a field of an object holds a placeholder, with a value or without.
func (f *facts) usesPlaceholder(object *build.Object, path manifest.Path) bool {
	f.Pin(object)
	origin := object.Origin(path)
	return len(origin.Written.Document.File.Expansion.UsesIn(origin.Locate().Node.Span)) > 0
}

// forKind runs a check on the objects of one core kind alone.
func forKind(kind string, run check) check {
	return func(p *pass) {
		if p.object.Is(kind) {
			run(p)
		}
	}
}
