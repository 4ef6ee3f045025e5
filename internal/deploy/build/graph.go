package build

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/capi-ls/capi-ls/internal/base/ledger"
	"github.com/capi-ls/capi-ls/internal/deploy/gitops"
	"github.com/capi-ls/capi-ls/internal/deploy/origin"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

// Applier is a deployer at its place among those that deploy each other.
type Applier struct {
	*gitops.Deployer
	// Parent applies it, or generates it. It is nil for one that something outside the repository must apply.
	Parent   *Applier
	Children []*Applier
	// Scope is the folder that the entry point above it builds. Deployers of one name in two scopes may be on two clusters.
	Scope string
	// From is the Flux source of its folder or its chart, or nil if that is not in the workspace.
	From *gitops.Source
	// IsOpaque marks one with a folder that is not here, or that a program renders.
	IsOpaque bool

	// key names it across snapshots.
	key  string
	from *description
	// giver is the build that gives it, or its ApplicationSet. isEntry marks one that is taken as it is written, since nothing lists it.
	giver   *root
	isEntry bool
	// entry is the path of the file that all above it starts from.
	entry    string
	depth    int
	roots    []*root
	releases []*release
	// variableFiles hold the ConfigMaps and the Secrets that it reads, and programs are the files that a plugin gets.
	variableFiles, programs []*workspace.File
	// hidden are the single values that its release takes from Secrets.
	hidden  []gitops.Unseen
	matters bool
}

// Graph is who deploys what.
type Graph struct {
	// Appliers has each after its parent.
	Appliers []*Applier
	byKey    map[string]*Applier
	// owners leads from the key of a root or a release to its applier.
	owners map[string]*Applier
	// listers has the roots that name each file as a resource or a kustomization, on first use.
	listers func() map[string][]*root
}

// Graph returns the deployers of Flux and Argo CD.
func (u *Units) Graph() *Graph { return u.built().graph }

// OwnerOf returns the deployer that applies a unit, or nil.
func (g *Graph) OwnerOf(unit *Unit) *Applier { return g.owners[unit.key()] }

// Same returns this graph's version of an applier of another, if that has stayed in its file and its place.
func (g *Graph) Same(other *Applier) *Applier { return g.byKey[other.key] }

func (u *Unit) key() string {
	switch {
	case u.output != nil:
		return u.output.root.key
	case u.rendered != nil:
		return u.rendered.release.key
	}
	return ""
}

func newGraph(appliers []*Applier, walked []*root) *Graph {
	g := &Graph{Appliers: appliers, byKey: make(map[string]*Applier, len(appliers)), owners: make(map[string]*Applier, len(appliers))}
	for _, a := range appliers {
		g.byKey[a.key] = a
		for _, r := range a.roots {
			g.owners[r.key] = a
		}
		for _, r := range a.releases {
			g.owners[r.key] = a
		}
	}
	g.listers = sync.OnceValue(func() map[string][]*root {
		listers := map[string][]*root{}
		for _, r := range walked {
			for _, file := range slices.Concat(r.tree.Resources, r.tree.Kustomizations) {
				listers[file.Path] = append(listers[file.Path], r)
			}
		}
		return listers
	})
	return g
}

// File returns the file that holds the deployer's text.
func (a *Applier) File() *workspace.File { return a.from.file }

// Files returns those that say what the deployer is, and which files it applies.
func (a *Applier) Files() []*workspace.File {
	files := a.describers()
	for _, r := range a.roots {
		files = distinct(r.tree.Kustomizations, r.tree.Lists, r.describers, files)
	}
	return files
}

func (a *Applier) describers() []*workspace.File {
	if a.Inputs == nil {
		return a.from.inputs
	}
	return distinct(a.from.inputs, a.Inputs)
}

// Matters reports whether it applies an object of ours, itself or through others.
func (a *Applier) Matters() bool { return a.matters }

// Releases returns the units of its charts.
func (a *Applier) Releases() (units []*Unit) {
	for _, r := range a.releases {
		if !r.isOnlyProblems {
			units = append(units, r.rendered().unit)
		}
	}
	return units
}

// Outcome says whether all that it applies could be built. It builds what a check had no need of.
func (a *Applier) Outcome() ledger.Outcome {
	var problems []origin.Problem
	for _, r := range a.roots {
		if outcome := r.output().unit.Outcome; outcome.IsRefused() {
			return outcome
		}
		problems = append(problems, r.output().problems...)
	}
	for _, r := range a.releases {
		problems = append(problems, r.rendered().problems...)
	}
	return outcomeOf(problems)
}

// IsEmpty reports whether it has no object at all to apply.
func (a *Applier) IsEmpty() bool {
	prints := func(r *release) bool { return r.rendered().rendering == nil || r.rendered().rendering.Printed() != nil }
	return !slices.ContainsFunc(a.roots, func(r *root) bool { return r.output().build.Resources != nil }) &&
		!slices.ContainsFunc(a.releases, prints)
}

// HasFoldersIn reports whether its folders are there in another snapshot too.
func (a *Applier) HasFoldersIn(other *Units) bool {
	return a.roots != nil && !slices.ContainsFunc(a.roots, func(r *root) bool { return len(other.FilesUnder(r.tree.Dir)) == 0 })
}

// HasSameVariables reports whether the ConfigMaps and the Secrets that two versions of it read are in files with the same text.
func (a *Applier) HasSameVariables(other *Applier) bool {
	return slices.EqualFunc(a.variableFiles, other.variableFiles, (*workspace.File).SameText)
}

// AllUnseen returns all that decides what it applies in a way that is not followed.
func (a *Applier) AllUnseen() []gitops.Unseen {
	unseen, programs := slices.Concat(a.Unseen, a.hidden), a.programs
	hasChartInGit := slices.ContainsFunc(a.releases, func(r *release) bool { return r.packaging != "" })
	if a.Kind == gitops.Kustomization || hasChartInGit {
		unseen = append(unseen, gitops.Unseen{What: "its sourceRef", State: a.Source.Kind + " " + a.Source.Name, IsSource: true})
		if a.From != nil {
			unseen = append(unseen, a.From.Unseen...)
		}
	}
	if hasChartInGit && a.From != nil && a.From.Ignore != "" {
		unseen = append(unseen, gitops.Unseen{What: "what its source ignores", State: a.From.Ignore})
	}
	if a.IsOpaque {
		unseen = append(unseen, gitops.Unseen{What: "its spec", State: manifest.JSON(a.Value["spec"])})
		programs = slices.Concat(programs, a.variableFiles)
	}
	for _, r := range a.roots {
		if programs = slices.Concat(programs, r.tree.Programs); a.matters && r.variables != nil {
			unseen = append(unseen, r.output().unseenVariables()...)
		}
	}
	for _, file := range programs {
		unseen = append(unseen, gitops.Unseen{What: "its input " + filepath.Base(file.Path), State: file.WithText().Text, IsSource: true})
	}
	return unseen
}

func (o *output) unseenVariables() (unseen []gitops.Unseen) {
	for _, resource := range o.build.Resources {
		if resource.Kind != "Secret" && o.substitutesIn(resource) {
			unseen = append(unseen, o.root.variables.Unseen(string(resource.JSON))...)
		}
	}
	slices.SortFunc(unseen, func(a, b gitops.Unseen) int { return strings.Compare(a.What, b.What) })
	return slices.Compact(unseen)
}

// SharesFolders reports whether two versions of an applier build the very same files.
func (a *Applier) SharesFolders(other *Applier) bool {
	return other != nil && slices.Equal(a.roots, other.roots)
}

var namespaceKind = regexp.MustCompile(`kind"?: *["']?Namespace\b`)

// Namespaces returns the Namespace objects in its folders, by name. It builds only a folder that has one.
func (a *Applier) Namespaces() map[string]map[string]any {
	found := map[string]map[string]any{}
	for _, r := range a.roots {
		if !slices.ContainsFunc(r.tree.Resources, func(file *workspace.File) bool { return namespaceKind.MatchString(file.WithText().Text) }) {
			continue
		}
		for _, resource := range r.output().build.Resources {
			if resource.APIVersion != "v1" || resource.Kind != "Namespace" {
				continue
			}
			if object, _ := r.output().asApplied(resource); object != nil {
				found[object.Name] = object.Value
			}
		}
	}
	return found
}
