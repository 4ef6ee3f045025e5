// Package kustomize builds kustomizations with Kustomize's own library, over a snapshot, and leads from a built field back to the
// entry that wrote it.
//
// A kustomization and all that it includes are first loaded as a tree of steps. The library then gets a file system that is made
// from those steps alone, in which every name is ours. So it never sees a URL or a plugin, and any step can be left out: to build
// around a fault, or to learn what the objects were before a step.
//
// The package knows nothing of what Cluster API does with an object.
package kustomize

import (
	"slices"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/capi-ls/capi-ls/internal/deploy/origin"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
)

// Tree is a kustomization with all that it includes. Loading one parses no resource, so it is cheap. It never changes.
type Tree struct {
	// Dir is the folder of the top kustomization, and File that kustomization. File is nil for a folder that has none.
	Dir  string
	File *workspace.File
	// Kustomizations, Resources and Patches are the files that the tree names, by their part in it. Others are all the rest.
	Kustomizations, Resources, Patches, Others []*workspace.File
	// Lists are the files that say what Flux ignores, and Programs those of a plain folder that must be run.
	Lists, Programs []*workspace.File
	// Missing has the paths that the tree names and that are not there, each followed by what it was probably meant to be.
	Missing []string
	// IsComponent marks a kustomization that can only be a part of another.
	IsComponent bool
	// IsUnreadable marks a tree with a kustomization that is empty or is not YAML, and so may be meant to include anything.
	IsUnreadable bool

	// isPlain marks a folder that is applied without Kustomize, and knowsIgnores one that Flux lists, and whose source was found.
	isPlain, knowsIgnores bool

	top  *layer
	size *size
	// steps are in the order in which Kustomize takes them.
	steps    []*step
	problems []origin.Problem
	// lookups repeat each question that loading asked of the snapshot, and report whether the answer is the same.
	lookups []func(*workspace.Snapshot) bool
}

// HoldsIn reports whether loading the tree from another snapshot would give the same.
func (t *Tree) HoldsIn(snapshot *workspace.Snapshot) bool {
	return !slices.ContainsFunc(t.lookups, func(holds func(*workspace.Snapshot) bool) bool { return !holds(snapshot) })
}

// Files returns every file that the tree names.
func (t *Tree) Files() []*workspace.File {
	return slices.Concat(t.Kustomizations, t.Resources, t.Patches, t.Others)
}

// TargetKinds returns the kinds that the tree's patches select.
func (t *Tree) TargetKinds() (kinds []string) {
	for _, s := range t.steps {
		if s.patch != nil && s.patch.Target != nil && s.patch.Target.Kind != "" {
			kinds = append(kinds, s.patch.Target.Kind)
		}
	}
	return kinds
}

// layer is one kustomization at one place in a tree. A base that is included twice is two layers.
type layer struct {
	dir         string
	parent      *layer
	isComponent bool
	steps       []*step
	// file is the kustomization, and at leads into it. They are nil for a folder that has none.
	file *workspace.File
	at   origin.Finder
	// settings holds the fields that are no steps, and files the texts that those name.
	settings types.Kustomization
	files    map[string]string
	// firstGap is the order of the first entry that may have brought objects and was not loaded, in or below the layer, or 0.
	firstGap int
	// first and last are the orders of the steps in and below the layer.
	first, last int
}

// scope returns the layer whose objects this one's steps work on: itself, or for a component the kustomization that uses it.
func (l *layer) scope() *layer {
	for l.isComponent && l.parent != nil {
		l = l.parent
	}
	return l
}

func (l *layer) isWithin(other *layer) bool {
	for l != nil && l != other {
		l = l.parent
	}
	return l != nil
}

// stage is a field of a kustomization. Kustomize takes them in this order.
type stage int

const (
	resourceStage stage = iota
	configMapStage
	secretStage
	componentStage
	patchStage
	namespaceStage
	prefixStage
	suffixStage
	labelStage
	annotationStage
	replicaStage
	imageStage
	replacementStage
	transformerStage
	varStage
)

// step is one entry of a kustomization.
type step struct {
	// order counts from 1. A step that includes a layer comes after that layer's own.
	order int
	layer *layer
	stage stage
	// at leads into the entry.
	at origin.Finder

	// One of these says what the step does.
	file        *workspace.File
	included    *layer
	generator   *generator
	patch       *patch
	replacement *types.Replacement
	variable    *types.Var
	setting     *setting
}

// setting is a step that writes one value wherever Kustomize's configuration says, such as a namespace or a label.
type setting struct {
	// apply puts the setting into a kustomization. config is used in its place for a built-in transformer.
	apply  func(*types.Kustomization)
	config string
}

// reaches reports whether a step works on the objects that another brings.
func (s *step) reaches(source *step) bool {
	return s.order > source.order && source.layer.isWithin(s.layer.scope())
}

// HasGaps reports whether an entry that may bring objects could not be loaded.
func (t *Tree) HasGaps() bool { return t.top.firstGap > 0 }
