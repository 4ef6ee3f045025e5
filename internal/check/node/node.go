// Package node shows rules the configuration of a node, written or generated, with its files, commands and arguments, and leads from
// each back to the author's text. It gives every text inside an object to its judge, and enters it in the ledger.
//
// It knows no rule.
package node

import (
	"slices"
	"strings"
	"sync"

	"github.com/capi-ls/capi-ls/internal/check/rule"
	"github.com/capi-ls/capi-ls/internal/check/subject"
	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/cluster/skew"
	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

// Node is a bootstrap configuration, or a control plane with one, written or generated.
type Node struct {
	Traced
	*model.NodeLayout
	Spec           manifest.Path
	IsControlPlane bool
	// IsPatchable marks a template to which a class may still add.
	IsPatchable bool
	// Uses has an entry for each group of Machines that boots with the configuration, if its version is known.
	Uses []Use
	// step is the place of a generated object among its trial's steps.
	step int

	Files          func() []*File
	ArgumentFaults func() []ArgumentFault
}

// Use is a Kubernetes version at which a configuration boots.
type Use struct {
	Minor int
	// Owner has the Machines. It is nil for a generated configuration, and for one that nothing uses.
	Owner *build.Object
	// at is where the version is written. Its Object is nil if it is not.
	at rule.Place
	// IsAhead marks a version on the way to the one that --kubernetes-version names.
	IsAhead bool
}

// Explain ties an issue to the version that it depends on.
func (u Use) Explain(i *rule.Issue) *rule.Issue {
	if u.at.Object != nil {
		i.Relate(u.at, "the Kubernetes version")
	}
	if u.IsAhead {
		i.OnceAt(u.Minor)
	}
	return i
}

// Each makes a check that looks at the object if it configures nodes, and at each such object that it generates.
func Each(look func(*rule.Pass, *Node)) rule.Check {
	return func(p *rule.Pass) {
		for _, n := range Of(p) {
			for _, i := range p.Collect(func() { look(p, n) }) {
				if n.Trial != nil {
					n.Trial.Complete(i, n.step, true)
				}
			}
		}
	}
}

func newNode(object Traced, kind string) *Node {
	spec, layout := model.NodeSpec(kind)
	if layout == nil {
		return nil
	}
	n := &Node{Traced: object, NodeLayout: layout, Spec: spec, IsControlPlane: strings.Contains(kind, "ControlPlane")}
	n.Files, n.ArgumentFaults = sync.OnceValue(n.findFiles), sync.OnceValue(n.judgeArguments)
	return n
}

// Of returns the configurations of nodes that the object is, or generates.
var Of = rule.Once(findNodes)

func findNodes(p *rule.Pass) (nodes []*Node) {
	if n := newNode(AsWritten(p.Object), p.Object.Kind); n != nil {
		n.Uses, n.IsPatchable = usesOf(p, n), mayBePatched(p)
		return []*Node{n}
	}
	for _, t := range subject.TrialsOf(p) {
		for index, object := range t.Objects {
			n := newNode(AsGenerated(t, object), object.Kind())
			if n == nil || object.Empty {
				continue
			}
			if n.step = len(t.Events) + index; t.Cluster != nil {
				n.Uses = usesAt(p, nil, rule.VersionOf(t.Cluster))
			} else {
				n.Uses = madeUpUses(p)
			}
			nodes = append(nodes, n)
		}
	}
	return nodes
}

// ownersOf returns the objects whose Machines boot with a written configuration.
func ownersOf(p *rule.Pass, n *Node) (owners []*build.Object) {
	switch _, isTemplate := p.TemplateRole(); {
	case n.IsControlPlane && !isTemplate:
		owners = []*build.Object{p.Object}
	case n.IsControlPlane:
	case isTemplate:
		owners = slices.Concat(p.Referrers(p.Object, "MachineDeployment"), p.Referrers(p.Object, "MachineSet"))
	default:
		owners = slices.Concat(p.Referrers(p.Object, "MachinePool"), p.Referrers(p.Object, "Machine"))
	}
	return owners
}

// Machines returns the infrastructure of the Machines that boot with the configuration, as far as the workspace has it.
func (n *Node) Machines(p *rule.Pass) (machines []Traced) {
	isMachine := func(role model.Role) bool { return role == model.InfraMachine || role == model.InfraMachinePool }
	if n.Generated != nil {
		for _, object := range n.Trial.Objects {
			if object.Slot != nil && isMachine(object.Slot.Role) && object.Part == n.Generated.Part && !object.Empty {
				machines = append(machines, AsGenerated(n.Trial, object))
			}
		}
		return machines
	}
	for _, owner := range ownersOf(p, n) {
		for _, ref := range p.Refs(owner) {
			if isMachine(ref.Role) {
				if object := p.Resolve(owner, ref.Referent).Object; object != nil {
					machines = append(machines, AsWritten(object))
				}
			}
		}
	}
	return machines
}

func usesOf(p *rule.Pass, n *Node) (uses []Use) {
	owners := ownersOf(p, n)
	for _, owner := range owners {
		uses = append(uses, usesAt(p, owner, rule.VersionOf(owner))...)
	}
	if destination, isMoving := skew.Minor(p.Destination()); isMoving && owners == nil && p.Referrers(p.Object, "ClusterClass") == nil {
		return []Use{{Minor: destination, IsAhead: true}}
	}
	return uses
}

// madeUpUses returns the version of a class's made-up Clusters: the destination, or else the last that the class lists.
func madeUpUses(p *rule.Pass) []Use {
	if destination, isMoving := skew.Minor(p.Destination()); isMoving {
		return []Use{{Minor: destination, IsAhead: true}}
	}
	listed := manifest.Expand(p.Object.Value, subject.ListedVersions.Child("*"))
	if listed == nil {
		return nil
	}
	return usesAt(p, nil, p.At(listed[len(listed)-1]))
}

// usesAt returns the use at a written version, and one for each minor from there to the destination, if there is one.
func usesAt(p *rule.Pass, owner *build.Object, at rule.Place) (uses []Use) {
	minor, isKnown := skew.Minor(at.Text())
	if isKnown {
		uses = append(uses, Use{Minor: minor, Owner: owner, at: at})
	}
	if destination, isMoving := skew.Minor(p.Destination()); isMoving {
		if !isKnown {
			minor = destination - 1
		}
		for minor++; minor <= destination; minor++ {
			uses = append(uses, Use{Minor: minor, Owner: owner, at: at, IsAhead: true})
		}
	}
	return uses
}

// minors returns one use for each minor, those that are written first.
func (n *Node) minors() (distinct []Use) {
	for _, isAhead := range []bool{false, true} {
		for _, use := range n.Uses {
			if use.IsAhead == isAhead && !slices.ContainsFunc(distinct, func(known Use) bool { return known.Minor == use.Minor }) {
				distinct = append(distinct, use)
			}
		}
	}
	return distinct
}

// Commands returns the paths of the commands in some lists.
func (n *Node) Commands(lists ...manifest.Path) (paths []manifest.Path) {
	for _, list := range lists {
		paths = append(paths, manifest.Expand(n.Value, n.Spec.Child(list...).Child("*"))...)
	}
	return paths
}

// ScriptsMention reports whether a command or a shell script among the files has a word, and so may act on what it names.
func (n *Node) ScriptsMention(word string) bool {
	mentions := func(path manifest.Path) bool { return strings.Contains(n.StringAt(path), word) }
	return slices.ContainsFunc(n.Commands(slices.Concat(n.Scripts...)...), mentions) ||
		slices.ContainsFunc(n.Files(), func(file *File) bool { return file.isScript() && strings.Contains(file.Content, word) })
}

// RunsUnseenScript reports whether a command names a file whose text is in a Secret or is encoded.
func (n *Node) RunsUnseenScript() bool {
	return slices.ContainsFunc(n.Files(), func(file *File) bool { return file.Content == "" && n.ScriptsMention(file.Name()) })
}
