package provider

import (
	"cmp"
	"fmt"
	"reflect"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"

	"github.com/capi-ls/capi-ls/internal/input/contract"
	"github.com/capi-ls/capi-ls/internal/input/pack"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

// This file shows the graph of a Cluster to CEL. The caller finds its objects, and only when an expression asks for them.

// Node is one object of the graph, written or generated. One object is always the same Node.
type Node interface {
	// Type returns the object's API group and kind.
	Type() (group, kind string)
	// Load returns nil if too little is known of the object.
	Load() *Object
	// Target returns what the reference whose name is at a path leads to, or nil.
	Target(name manifest.Path) Node
	// Users returns the written objects whose references lead to this one.
	Users() []Node
	// Peers returns the other objects of a kind that have some string at a path of their spec.
	Peers(kind string, at manifest.Path, value string) []Node
}

// Graph holds the objects that make up one Cluster. Each method returns nil for what is not known.
type Graph interface {
	Cluster() Node
	ControlPlane() Node
	Infrastructure() Node
	Groups() []Group
}

// Group is a set of Machines that are made alike. Its Owner is a MachineDeployment, a MachinePool or a control plane.
type Group struct{ Owner, Bootstrap, Machine Node }

// Site is where an object stands: in a Cluster, and perhaps in one of its groups. Either may be unknown.
type Site struct {
	Graph Graph
	Group Group
}

// Read is a field of a node.
type Read struct {
	Node Node
	Path manifest.Path
}

// role is a node as one kind. A template has the role of what it is copied to, and a control plane also that of a bootstrap config.
type role struct {
	group, kind string
	spec        manifest.Path
}

const bootstrapGroup = "bootstrap." + contract.CoreGroup

// rolesOf returns the role of a kind itself, and then that of the bootstrap config inside it, if there is one.
func (p *Packs) rolesOf(group, kind string) []role {
	own := role{group, pack.PartKind(kind), manifest.Path{"spec"}}
	if own.kind != kind {
		own.spec = contract.TemplateSpec
	}
	for _, known := range p.controlled(own) {
		if inner := known.Bootstrap; inner != nil {
			return []role{own, {bootstrapGroup, inner.Kind, own.spec.Child(inner.At...)}}
		}
	}
	return []role{own}
}

// view is a node in one role. Its fields are kind, metadata, spec and its facts, and for a group also bootstrap and machine.
type view struct {
	role
	*subject
	seen  *observations
	group Group
}

var viewType = types.NewObjectType("object")

// show returns a node as CEL sees it. Asking for one that is not known makes the whole expression unknown.
func (s *survey) show(node Node, group Group, seen *observations) ref.Val {
	return s.showAs(node, 0, group, seen)
}

func (s *survey) showAs(node Node, nth int, group Group, seen *observations) ref.Val {
	if loaded := s.load(node); loaded != nil {
		if roles := s.packs.rolesOf(node.Type()); nth < len(roles) {
			return view{roles[nth], loaded, seen, group}
		}
	}
	return seen.unknown()
}

func (o *observations) unknown() ref.Val {
	o.sawUnknown = true
	return types.NewErr("it is not known")
}

func (s *survey) showAll(nodes []Node, seen *observations) ref.Val {
	var views []ref.Val
	for _, node := range nodes {
		if s.load(node) != nil {
			views = append(views, s.show(node, Group{}, seen))
		}
	}
	return types.NewRefValList(types.DefaultTypeAdapter, views)
}

// neighbour returns the value of a variable that names a part of the graph, or nil for any other name.
func (s *survey) neighbour(name string, group Group, seen *observations) ref.Val {
	graph := s.site.Graph
	switch name {
	case "group":
		return s.show(group.Owner, group, seen)
	case "machine":
		return s.show(group.Machine, group, seen)
	case "bootstrap":
		if group.Bootstrap == nil {
			return s.showAs(group.Owner, 1, group, seen)
		}
		return s.show(group.Bootstrap, group, seen)
	case "cluster", "controlPlane", "infrastructure", "groups":
		if graph == nil {
			return seen.unknown()
		}
	}
	switch name {
	case "cluster":
		return s.show(graph.Cluster(), Group{}, seen)
	case "infrastructure":
		return s.show(graph.Infrastructure(), Group{}, seen)
	case "controlPlane":
		// The control plane's group comes first.
		if groups := graph.Groups(); len(groups) > 0 && groups[0].Owner == graph.ControlPlane() {
			return s.show(groups[0].Owner, groups[0], seen)
		}
		return seen.unknown()
	case "groups":
		var views []ref.Val
		for _, each := range graph.Groups() {
			if each.Machine != nil && s.load(each.Owner) != nil {
				views = append(views, s.show(each.Owner, each, seen))
			}
		}
		return types.NewRefValList(types.DefaultTypeAdapter, views)
	}
	return nil
}

// Get returns a part of the object, or one of its facts.
func (v view) Get(key ref.Val) ref.Val {
	switch name := fmt.Sprint(key.Value()); name {
	case "kind":
		v.at(manifest.Path{"kind"}, v.seen).note(false)
		return types.String(v.kind)
	case "apiVersion", "metadata":
		return v.at(manifest.Path{name}, v.seen).toCEL()
	case "spec":
		return v.at(v.spec, v.seen).toCEL()
	case "bootstrap", "machine":
		return v.survey.neighbour(name, v.group, v.seen)
	default:
		return v.survey.fact(v, name)
	}
}

// IsSet answers has(), which tells whether some pack states a fact for the kind.
func (v view) IsSet(key ref.Val) ref.Val {
	known, _ := v.survey.packs.fact(v.role, fmt.Sprint(key.Value()))
	return types.Bool(known != nil)
}

// Equal reports whether two views are of one object.
func (v view) Equal(other ref.Val) ref.Val {
	to, isView := other.(view)
	return types.Bool(isView && to.subject == v.subject)
}

// Value is for ref.Val.
func (v view) Value() any { return v.at(v.spec, v.seen).whole() }

// Type is for ref.Val.
func (view) Type() ref.Type { return viewType }

// ConvertToType is for ref.Val.
func (view) ConvertToType(to ref.Type) ref.Val {
	return types.NewErr("an object cannot become a %s", to.TypeName())
}

// ConvertToNative is for ref.Val.
func (view) ConvertToNative(to reflect.Type) (any, error) {
	return nil, fmt.Errorf("an object cannot become a %s", to)
}

// deepestFact bounds facts that read each other.
const deepestFact = 4

// fact evaluates what a pack says of an object. One that no pack states for the kind is unknown.
func (s *survey) fact(of view, name string) ref.Val {
	known, expression := s.packs.fact(of.role, name)
	if known == nil {
		return of.seen.unknown()
	}
	if s.depth >= deepestFact {
		return types.NewErr("the fact %s lies more than %d facts deep", name, deepestFact)
	}
	s.depth++
	defer func() { s.depth-- }()
	e := &evaluation{session: s.session(known, of), file: known.File, path: of.spec, observations: of.seen}
	value := e.evaluate(expression)
	if s.err = cmp.Or(s.err, e.err); value == nil {
		return of.seen.unknown()
	}
	return value
}

// graphFunctions follow the edges that are no part of Cluster API's contracts.
func graphFunctions() []cel.EnvOption {
	return []cel.EnvOption{
		function("target", 2, func(args ...ref.Val) ref.Val {
			holder, isStructure := args[0].(structure)
			if !isStructure || holder.node == nil {
				return types.NewErr("target takes the mapping that holds a reference's name, in a need")
			}
			name := holder.child(fmt.Sprint(args[1].Value()))
			name.note(false)
			return holder.survey.show(holder.node.Target(name.path), Group{}, holder.seen)
		}),
		function("targets", 1, func(args ...ref.Val) ref.Val {
			of, isView := args[0].(view)
			if !isView {
				return types.NewErr("targets takes an object, in a need")
			}
			var nodes []Node
			for _, link := range of.survey.links(of.subject) {
				nodes = append(nodes, of.node.Target(link.Path))
			}
			return of.survey.showAll(nodes, of.seen)
		}),
		function("users", 1, func(args ...ref.Val) ref.Val {
			if of, isView := args[0].(view); isView {
				return of.survey.showAll(of.node.Users(), of.seen)
			}
			return types.NewErr("users takes an object, in a need")
		}),
		function("peers", 3, func(args ...ref.Val) ref.Val {
			of, isView := args[0].(view)
			if !isView {
				return types.NewErr("peers takes an object, in a need")
			}
			at, value := manifest.P(fmt.Sprint(args[2].Value())), ""
			if at != nil {
				value, _ = of.at(of.spec.Child(at...), of.seen).whole().(string)
			}
			return of.survey.showAll(of.node.Peers(fmt.Sprint(args[1].Value()), at, value), of.seen)
		}),
	}
}
