package kustomize

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	utiljson "k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/capi-ls/capi-ls/internal/base/digest"
	"github.com/capi-ls/capi-ls/internal/base/ledger"
	"github.com/capi-ls/capi-ls/internal/deploy/origin"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

// Build is what Kustomize makes of a tree, without the steps that cannot be taken. It is safe for concurrent use.
type Build struct {
	*Tree
	Resources []*Resource
	// Problems are the entries that failed or were left out.
	Problems []origin.Problem
	// MayLackObjects marks a build of which an entry that brings objects is missing.
	MayLackObjects bool

	// working has, for each layer that is no component, the steps that change its objects.
	working map[*layer][]*step
	dropped map[*step]bool
	// droppedInTurn lists the same steps.
	droppedInTurn []*step
	// unconfigured marks the layers whose configurations the library refuses.
	unconfigured map[*layer]bool
	needsCRDs    bool
	states       sync.Map // from a moment to a func() state
	// runs leads from the digest of what the library was given for a batch to its []printed.
	runs, earlierRuns *sync.Map
}

// Resource is an object that a build gives.
type Resource struct {
	APIVersion, Kind, Name, Namespace string
	// JSON is the object. A Secret has its keys without their values, and a CRD only its metadata.
	JSON   []byte
	Source *Source

	// from is the step that brought the object.
	from *step
	// withData is a Secret's JSON with its values.
	withData []byte
	// value is JSON decoded, on first use.
	value func() map[string]any
}

// Value returns the object, with its placeholders as they are written. The caller must not change it.
func (r *Resource) Value() map[string]any { return r.value() }

// Group returns the object's API group.
func (r *Resource) Group() string {
	group, _ := manifest.SplitAPIVersion(r.APIVersion)
	return group
}

// Build runs Kustomize. A step that fails becomes a problem, and the rest is built without it.
func (t *Tree) Build() *Build { return t.BuildAfter(nil) }

// BuildAfter is Build, and takes the result of each run of the library that an earlier build has made with the same files.
func (t *Tree) BuildAfter(earlier *Build) *Build {
	b := &Build{Tree: t, Problems: slices.Clone(t.problems), dropped: map[*step]bool{}, unconfigured: map[*layer]bool{}}
	if b.runs = new(sync.Map); earlier != nil {
		b.earlierRuns = earlier.runs
	}
	b.working = map[*layer][]*step{}
	for _, s := range t.steps {
		if s.stage != resourceStage || s.layer.isComponent {
			b.working[s.layer.scope()] = append(b.working[s.layer.scope()], s)
		}
	}
	if excess := t.excess(); excess != nil {
		b.drop(t.top.steps...)
		b.Problems, b.MayLackObjects = append(b.Problems, *excess), true
		return b
	}
	var unusedVars []*step
	for _, s := range t.steps {
		switch {
		case s.file != nil:
			b.noteFile(s)
		case t.readsSecret(s):
			b.dropSecretReader(s)
		case s.variable != nil && !t.mentions("$("+s.variable.Name+")"):
			b.drop(s)
			unusedVars = append(unusedVars, s)
		}
	}
	b.needsCRDs = slices.ContainsFunc(t.steps, (*step).mayLookIntoCRD)
	b.Resources = b.buildAroundFailures()
	b.earlierRuns = nil // it would keep every build before this one
	b.MayLackObjects = b.mayLackObjectsAt(t.top, len(t.steps)+1)
	b.Problems = append(b.Problems, b.judgeUnusedVars(unusedVars)...)
	return b
}

func (b *Build) drop(steps ...*step) {
	for _, s := range steps {
		if !b.dropped[s] {
			b.dropped[s], b.droppedInTurn = true, append(b.droppedInTurn, s)
		}
	}
}

func (b *Build) noteFile(s *step) {
	problems := resourcesIn(s.file).problems
	switch {
	case s.layer.at != nil || s.file.IsParsed():
		b.Problems = append(b.Problems, problems...)
	case problems == nil || b.isPlain || ignoredByDefault().Match(namesIn(s.file.Path), false):
	case b.knowsIgnores:
		problem := origin.Failure(problems[0].At,
			"this is no Kubernetes manifest, so Flux refuses the whole folder; correct it, or list it in .sourceignore")
		problem.Sensitive, b.Problems = true, append(b.Problems, problem)
	default:
		// A deployer may be told to ignore a file in a folder that it lists, so only Cluster API's own are held against it.
		problem := origin.Omission(problems[0].At, ledger.NotBuilt,
			"this is no Kubernetes manifest, and Flux refuses the whole folder unless its source ignores the file",
			"correct it, or list it in .sourceignore")
		b.Problems = append(b.Problems, problem)
	}
}

// mayLackObjectsAt reports whether a layer may have more objects before some step than we see.
func (b *Build) mayLackObjectsAt(scope *layer, order int) bool {
	return scope.firstGap > 0 && scope.firstGap <= order || slices.ContainsFunc(b.steps[scope.first-1:order-1], func(s *step) bool {
		isLost := b.dropped[s] && s.stage <= componentStage || s.file != nil && s.layer.at != nil && len(resourcesIn(s.file).problems) > 0
		return isLost
	})
}

// takes reports whether a step is part of the build. One with no order stands for the configurations of its layer.
func (b *Build) takes(s *step) bool {
	return !b.dropped[s] && (s.order > 0 || !b.unconfigured[s.layer])
}

// moment is a layer after its steps up to some order.
type moment struct {
	scope *layer
	last  int
}

func (s *step) before() moment { return moment{s.layer.scope(), s.order - 1} }

func (s *step) after() moment { return moment{s.layer.scope(), s.order} }

// state is the objects of a moment.
type state []*Resource

// stateAt builds a part of the tree, once. Vars are left out, since Kustomize resolves them only at the very end.
func (b *Build) stateAt(at moment) state {
	entry, _ := b.states.LoadOrStore(at, sync.OnceValue(func() state {
		takes := func(s *step) bool { return b.takes(s) && s.variable == nil }
		resources, _ := b.run(&run{last: at.last, takes: takes, keepsLocal: true}, at.scope) // with no state, nothing is traced to it
		return resources
	}))
	return entry.(func() state)()
}

// find returns an object of the build as it is in this state, or nil.
func (s state) find(r *Resource) *Resource {
	for _, candidate := range s {
		if candidate.from == r.from && candidate.Source == r.Source {
			return candidate
		}
	}
	return nil
}

func (s state) valueOf(r *Resource) map[string]any {
	if found := s.find(r); found != nil {
		return found.Value()
	}
	return nil
}

func (b *Build) run(r *run, scope *layer) ([]*Resource, error) {
	if b.isPlain {
		return b.takeAsWritten(), nil
	}
	if resources, done, err := b.runInBatches(r, scope); done {
		return resources, err
	}
	return b.runAtOnce(r, scope)
}

// printed is an object as the library gives it, with the mark that leads to its source.
type printed struct {
	*Resource
	mark string
	err  error
}

func (b *Build) runAtOnce(r *run, scope *layer) (resources []*Resource, err error) {
	r.needsCRDs = b.needsCRDs
	outputs, err := b.outputsOf(r, r.writeAll(scope))
	for _, output := range outputs {
		converted := *output.Resource
		if converted.from, converted.Source = b.sourceOf(&converted, output.mark, r); converted.Source == nil {
			continue
		}
		if output.err != nil {
			return nil, fmt.Errorf("%s %q cannot be written out: %w", output.Kind, output.Name, output.err)
		}
		resources = append(resources, &converted)
	}
	return resources, err
}

// outputsOf keeps the results of batches, so that an edit of one object among hundreds runs the library on a few.
func (b *Build) outputsOf(r *run, path string) (outputs []printed, err error) {
	isKept := r.only != nil && !r.keepsLocal
	var sum digest.Sum
	if isKept {
		sum = r.digest()
	}
	if isKept && b.earlierRuns != nil {
		if known, found := b.earlierRuns.Load(sum); found {
			b.runs.Store(sum, known)
			return known.([]printed), nil
		}
	}
	built, err := r.build(path)
	if err != nil {
		return nil, err
	}
	for _, output := range built.Resources() {
		one := printed{mark: output.GetAnnotations()[sourceAnnotation]}
		one.Resource, one.err = convert(output, r.keepsLocal)
		outputs = append(outputs, one)
	}
	if isKept {
		b.runs.Store(sum, outputs)
	}
	return outputs, nil
}

// convert returns an object without its source. keptLocal marks a run that has annotated every object.
func convert(output *resource.Resource, keptLocal bool) (*Resource, error) {
	r := &Resource{APIVersion: output.GetApiVersion(), Kind: output.GetKind(), Name: output.GetName(), Namespace: output.GetNamespace()}
	annotations := output.GetAnnotations()
	if delete(annotations, sourceAnnotation); keptLocal {
		delete(annotations, konfig.IgnoredByKustomizeAnnotation)
	}
	err := output.SetAnnotations(annotations)
	if err == nil && r.Kind == "Secret" {
		r.withData, err = output.MarshalJSON()
	}
	if err == nil {
		hideData(&output.RNode)
		r.JSON, err = output.MarshalJSON()
	}
	r.value = sync.OnceValue(func() (value map[string]any) {
		_ = utiljson.Unmarshal(r.JSON, &value) // it was encoded just above
		return value
	})
	return r, err
}

// hideData takes out what must not be shown, and what is large and of no use here.
func hideData(node *yaml.RNode) {
	switch node.GetKind() {
	case "CustomResourceDefinition":
		_ = node.PipeE(yaml.Clear("spec")) // a mapping can always be cleared
	case "Secret":
		for _, key := range []string{"data", "stringData"} {
			if field := node.Field(key); field != nil {
				for i := 1; i < len(field.Value.Content()); i += 2 {
					field.Value.Content()[i] = yaml.NewStringRNode("").YNode()
				}
			}
		}
	}
}

// sourceOf reads sourceAnnotation. Where a patch has removed or copied that, the source is the one whose name is most like the object's.
func (b *Build) sourceOf(r *Resource, mark string, of *run) (from *step, source *Source) {
	order, index, _ := strings.Cut(mark, "/")
	if n, err := strconv.Atoi(order); err == nil && n >= 1 && n <= len(b.steps) {
		sources := b.steps[n-1].sources()
		if i, err := strconv.Atoi(index); err == nil && i >= 0 && i < len(sources) {
			if from, source = b.steps[n-1], sources[i]; source.Kind == r.Kind {
				return from, source
			}
		}
	}
	best := -1
	for _, s := range of.written {
		for _, candidate := range of.sourcesOf(s, s.sources()) {
			likeness := 0
			if strings.Contains(r.Name, candidate.Name) {
				likeness = len(candidate.Name)
			}
			if candidate.Kind == r.Kind && likeness > best && (likeness > 0 || source == nil) {
				from, source, best = s, candidate, likeness
			}
		}
	}
	return from, source
}

// Uses returns the objects that went into the build from files, whether or not they came out of it.
func (b *Build) Uses() (sources []*Source) {
	var visit func(*layer)
	visit = func(l *layer) {
		for _, s := range l.steps {
			if s.included != nil && !b.dropped[s] {
				visit(s.included)
			} else if s.file != nil && !b.dropped[s] {
				sources = append(sources, s.sources()...)
			}
		}
	}
	visit(b.top)
	return sources
}

// Unknown returns the fields of an object that a step which was not taken may write.
func (b *Build) Unknown(r *Resource) (paths []manifest.Path) {
	for _, s := range b.droppedInTurn {
		switch {
		case !s.reaches(r.from):
		case s.patch != nil && s.patch.mayBeFor(r):
			paths = append(paths, s.patch.writes()...)
		case s.replacement != nil:
			paths = append(paths, s.replacementWrites(r)...)
		case s.variable != nil && strings.Contains(string(r.JSON), "$("+s.variable.Name+")"):
			manifest.Walk(r.Value(), nil, func(path manifest.Path, value any) {
				if strings.Contains(manifest.String(value, nil), "$("+s.variable.Name+")") {
					paths = append(paths, slices.Clone(path))
				}
			})
		}
	}
	return paths
}
