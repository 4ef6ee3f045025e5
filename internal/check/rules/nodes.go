package rules

import (
	"slices"
	"strings"
	"sync"

	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/cluster/skew"
	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

// node is a bootstrap configuration, or a control plane with one, written or generated.
type node struct {
	traced
	*model.NodeLayout
	spec           manifest.Path
	isControlPlane bool
	// isPatchable marks a template to which a class may still add.
	isPatchable bool
	// uses has an entry for each group of Machines that boots with the configuration, if its version is known.
	uses []nodeUse
	// step is the place of a generated object among its trial's steps.
	step int

	files          func() []*nodeFile
	argumentFaults func() []argumentFault
}

// nodeUse is a Kubernetes version at which a configuration boots.
type nodeUse struct {
	minor int
	// owner has the Machines. It is nil for a generated configuration, and for one that nothing uses.
	owner *build.Object
	// at is where the version is written. Its Object is nil if it is not.
	at Place
	// isAhead marks a version on the way to the one that --kubernetes-version names.
	isAhead bool
}

// explain ties an issue to the version that it depends on.
func (u nodeUse) explain(i *Issue) *Issue {
	if u.at.Object != nil {
		i.relate(u.at, "the Kubernetes version")
	}
	if u.isAhead {
		i.onceAt(u.minor)
	}
	return i
}

// eachNode makes a check that looks at the object if it configures nodes, and at each such object that it generates.
func eachNode(look func(*pass, *node)) check {
	return func(p *pass) {
		for _, n := range p.nodes() {
			for _, i := range p.collect(func() { look(p, n) }) {
				if n.trial != nil {
					n.trial.complete(i, n.step, true)
				}
			}
		}
	}
}

func newNode(object traced, kind string) *node {
	spec, layout := model.NodeSpec(kind)
	if layout == nil {
		return nil
	}
	n := &node{traced: object, NodeLayout: layout, spec: spec, isControlPlane: strings.Contains(kind, "ControlPlane")}
	n.files, n.argumentFaults = sync.OnceValue(n.findFiles), sync.OnceValue(n.judgeArguments)
	return n
}

func (f *facts) findNodes() (nodes []*node) {
	if n := newNode(asWritten(f.object), f.object.Kind); n != nil {
		_, isTemplate := f.templateRole()
		n.uses, n.isPatchable = f.usesOf(n), isTemplate && (n.isControlPlane || f.Referrers(f.object, "ClusterClass") != nil)
		return []*node{n}
	}
	for _, t := range f.trials() {
		for index, object := range t.Objects {
			n := newNode(asGenerated(t, object), object.Kind())
			if n == nil || object.Empty {
				continue
			}
			if n.step = len(t.Events) + index; t.cluster != nil {
				n.uses = f.usesAt(nil, versionOf(t.cluster))
			} else {
				n.uses = f.madeUpUses()
			}
			nodes = append(nodes, n)
		}
	}
	return nodes
}

func versionOf(owner *build.Object) Place { return valueOf(owner, model.VersionPath(owner)) }

func (p Place) text() string { return manifest.String(p.Object.Value, p.Path) }

func (f *facts) usesOf(n *node) (uses []nodeUse) {
	_, isTemplate := f.templateRole()
	var owners []*build.Object
	switch {
	case n.isControlPlane && !isTemplate:
		owners = []*build.Object{f.object}
	case n.isControlPlane:
	case isTemplate:
		owners = slices.Concat(f.Referrers(f.object, "MachineDeployment"), f.Referrers(f.object, "MachineSet"))
	default:
		owners = slices.Concat(f.Referrers(f.object, "MachinePool"), f.Referrers(f.object, "Machine"))
	}
	for _, owner := range owners {
		uses = append(uses, f.usesAt(owner, versionOf(owner))...)
	}
	if destination, isMoving := skew.Minor(f.Destination()); isMoving && owners == nil && f.Referrers(f.object, "ClusterClass") == nil {
		return []nodeUse{{minor: destination, isAhead: true}}
	}
	return uses
}

// madeUpUses returns the version of a class's made-up Clusters: the destination, or else the last that the class lists.
func (f *facts) madeUpUses() []nodeUse {
	if destination, isMoving := skew.Minor(f.Destination()); isMoving {
		return []nodeUse{{minor: destination, isAhead: true}}
	}
	listed := manifest.Expand(f.object.Value, listedVersions.Child("*"))
	if listed == nil {
		return nil
	}
	return f.usesAt(nil, f.at(listed[len(listed)-1]))
}

var listedVersions = manifest.P("spec.kubernetesVersions")

// usesAt returns the use at a written version, and one for each minor from there to the destination, if there is one.
func (f *facts) usesAt(owner *build.Object, at Place) (uses []nodeUse) {
	minor, isKnown := skew.Minor(at.text())
	if isKnown {
		uses = append(uses, nodeUse{minor: minor, owner: owner, at: at})
	}
	if destination, isMoving := skew.Minor(f.Destination()); isMoving {
		if !isKnown {
			minor = destination - 1
		}
		for minor++; minor <= destination; minor++ {
			uses = append(uses, nodeUse{minor: minor, owner: owner, at: at, isAhead: true})
		}
	}
	return uses
}

// minors returns one use for each minor, those that are written first.
func (n *node) minors() (distinct []nodeUse) {
	for _, isAhead := range []bool{false, true} {
		for _, use := range n.uses {
			if use.isAhead == isAhead && !slices.ContainsFunc(distinct, func(known nodeUse) bool { return known.minor == use.minor }) {
				distinct = append(distinct, use)
			}
		}
	}
	return distinct
}

// commands returns the paths of the commands in some lists.
func (n *node) commands(lists ...manifest.Path) (paths []manifest.Path) {
	for _, list := range lists {
		paths = append(paths, manifest.Expand(n.value, n.spec.Child(list...).Child("*"))...)
	}
	return paths
}

// scriptsMention reports whether a command or a shell script among the files has a word, and so may act on what it names.
func (n *node) scriptsMention(word string) bool {
	mentions := func(path manifest.Path) bool { return strings.Contains(n.stringAt(path), word) }
	return slices.ContainsFunc(n.commands(slices.Concat(n.Scripts...)...), mentions) ||
		slices.ContainsFunc(n.files(), func(file *nodeFile) bool { return file.isScript() && strings.Contains(file.content, word) })
}

// runsUnseenScript reports whether a command names a file whose text is in a Secret or is encoded.
func (n *node) runsUnseenScript() bool {
	return slices.ContainsFunc(n.files(), func(file *nodeFile) bool { return file.content == "" && n.scriptsMention(file.name()) })
}
