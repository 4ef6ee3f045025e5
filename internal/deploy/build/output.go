package build

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"sigs.k8s.io/yaml"

	"github.com/capi-ls/capi-ls/internal/base/ledger"
	"github.com/capi-ls/capi-ls/internal/deploy/gitops"
	"github.com/capi-ls/capi-ls/internal/deploy/kustomize"
	"github.com/capi-ls/capi-ls/internal/deploy/origin"
	"github.com/capi-ls/capi-ls/internal/input/classify"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// output is what a root builds to, after the substitution that follows the build. It is the tracer of its unit.
type output struct {
	root  *root
	build *kustomize.Build
	unit  *Unit
	// problems are the build's and the substitution's.
	problems []origin.Problem
	// renamed has the objects whose name the build changed, by the name that they had.
	renamed map[objectName][]*Object
	// lastGiven is the result of given, and until then that of an earlier build.
	lastGiven atomic.Pointer[given]
	// The rest is worked out on first use.
	given                   func() *given
	taken                   func() []*manifest.Object
	patches                 func() []patchUse
	credentialsInConfigMaps func() []string
}

// prepare lets a root be built on first use. earlier may be nil.
func (r *root) prepare(snapshot *workspace.Snapshot, earlier *root) {
	if earlier != nil {
		r.last.Store(earlier.last.Load())
	}
	values, ours := snapshot.Values(), snapshot.Classifier()
	r.output = sync.OnceValue(func() *output {
		values.DistrustDefaults = slices.ContainsFunc(r.tree.Files(), func(f *workspace.File) bool { return f.Values.DistrustDefaults })
		r.last.Store(newOutput(r, values, ours))
		return r.last.Load()
	})
}

// newOutput is given clusterctl's values, which it substitutes after the build unless Flux is the deployer.
func newOutput(r *root, values placeholder.Values, ours classify.Classifier) *output {
	o := &output{root: r, renamed: map[objectName][]*Object{}}
	if earlier := r.last.Load(); earlier != nil {
		o.build = r.tree.BuildAfter(earlier.build)
		o.lastGiven.Store(earlier.lastGiven.Load())
	} else {
		o.build = r.tree.Build()
	}
	o.problems = slices.Clone(o.build.Problems)
	o.unit = &Unit{File: r.file, tracer: o, output: o}
	o.unit.Noun, o.unit.Name = r.name()
	var others []*kustomize.Resource
	for _, resource := range o.build.Resources {
		if resource.Source.File != nil && ours.IsOurs(resource.Group(), resource.Kind) {
			o.addObject(resource, values)
		} else if resource.Source.File != nil {
			others = append(others, resource)
		}
	}
	if others != nil {
		ours = ours.With(classify.Referenced(manifestsOf(o.unit.Objects))...) // a patch may have brought the reference
	}
	for _, resource := range others {
		if ours.IsOurs(resource.Group(), resource.Kind) {
			o.addObject(resource, values)
		} else {
			o.noteSlip(resource, ours)
			o.noteUnset(resource)
		}
	}
	o.unit.identify(r.key)
	o.unit.Outcome = outcomeOf(o.problems)
	if r.variables != nil && r.variables.IsStrict && slices.ContainsFunc(o.unit.Objects, func(o *Object) bool { return o.Unset != nil }) {
		o.unit.Outcome = ledger.Refuse("a variable has no value")
	}
	o.given = sync.OnceValue(func() *given {
		o.lastGiven.Store(o.findGiven(o.lastGiven.Load()))
		return o.lastGiven.Load()
	})
	o.taken, o.patches = sync.OnceValue(o.findTaken), sync.OnceValue(o.judgePatches)
	o.credentialsInConfigMaps = sync.OnceValue(o.findCredentialsInConfigMaps)
	return o
}

func manifestsOf(objects []*Object) []*manifest.Object {
	manifests := make([]*manifest.Object, len(objects))
	for i, object := range objects {
		manifests[i] = object.Object
	}
	return manifests
}

// noteSlip reports a mistake in an apiVersion that the build has brought about. One that is written is reported in its file.
func (o *output) noteSlip(resource *kustomize.Resource, ours classify.Classifier) {
	if !classify.MaySlip(resource.Group(), resource.Kind) || resource.Source.At(nil).Written.APIVersion == resource.APIVersion {
		return
	}
	if object, at := o.asApplied(resource); object != nil {
		if slip, isSlip := ours.SlipOf(object); isSlip {
			o.problems = append(o.problems, slipProblem(slip, at))
		}
	}
}

func outcomeOf(problems []origin.Problem) ledger.Outcome {
	result := ledger.Judged("the build")
	for _, problem := range slices.Backward(problems) {
		if problem.Kind == origin.Failed {
			result = ledger.Refuse("it does not build")
		} else if !result.IsRefused() {
			result = ledger.Skip(problem.Reason, problem.Message, problem.Remedy)
		}
	}
	return result
}

// name returns the root's folder, from the folder that holds all of its kustomizations, or its deployment.
func (r *root) name() (noun, name string) {
	if d := r.deployer; d != nil {
		return d.Tool + " " + d.Kind, placeholder.Restore(d.Name)
	}
	top := filepath.Dir(r.tree.Dir)
	for _, file := range r.tree.Kustomizations {
		for !workspace.Within([]string{top}, file.Path) && top != filepath.Dir(top) {
			top = filepath.Dir(top)
		}
	}
	relative, _ := filepath.Rel(top, r.tree.Dir) // top lies above the folder
	return "overlay", filepath.ToSlash(relative)
}

func (o *output) addObject(resource *kustomize.Resource, values placeholder.Values) {
	object := &Object{File: resource.Source.File, Unknown: o.build.Unknown(resource), resource: resource}
	var err error
	if object.Object, err = o.substitute(resource, values); err != nil {
		object.Unknown = append(object.Unknown, o.explainSubstitution(resource, err)...)
	}
	if object.Object == nil {
		o.problems = append(o.problems, origin.Omission(resource.Source.At(nil), ledger.Unreadable, "it is too large once built", "split it"))
		return
	}
	if d := o.root.deployment; d != nil && d.DefaultNamespace != "" && object.Namespace == "" {
		object.Namespace = d.DefaultNamespace
		manifest.Set(object.Value, namespacePath, d.DefaultNamespace)
	}
	if d := o.root.deployment; d != nil {
		object.Object = d.Metadata.On(object.Object)
		object.LacksNamespace = object.Namespace == "" && d.PostBuild != nil && !d.PostBuild.IsOpen && object.Unknown == nil
	}
	if err == nil && o.substitutesIn(resource) {
		object.Unset = o.findUnset(resource)
	}
	if resource.Name != resource.Source.Name {
		first := objectName{groupKind{object.Group(), object.Kind}, o.substituteIn(resource.Source.Name, values)}
		o.renamed[first] = append(o.renamed[first], object)
	}
	o.unit.Objects = append(o.unit.Objects, object)
}

var namespacePath = manifest.P("metadata.namespace")

func (o *output) substitutesIn(resource *kustomize.Resource) bool {
	v := o.root.variables
	return v != nil && strings.Contains(string(resource.JSON), "$") && v.AppliesTo(resource.Value())
}

func (o *output) substituteIn(name string, values placeholder.Values) string {
	if o.root.variables == nil {
		return placeholder.Expand(name, values).Text
	}
	substituted, _ := o.root.variables.Substitute(name) // a name that fails has failed its object
	return substituted
}

var verbatim = placeholder.Values{Verbatim: true}

// substitute returns an object as the cluster receives it. If that fails, it returns the object with its placeholders, and why.
func (o *output) substitute(resource *kustomize.Resource, values placeholder.Values) (*manifest.Object, error) {
	encoded := string(resource.JSON)
	if o.root.variables != nil {
		values = verbatim
	}
	if !o.substitutesIn(resource) && (values.Verbatim || !strings.Contains(encoded, "${") && !strings.Contains(encoded, "$$")) {
		if object, err := parseObject(encoded, verbatim); err == nil {
			return object, nil
		}
	}
	// Both Flux and clusterctl work on the YAML that Kustomize prints, in which "${X}" has lost its quotes, and so may become a number.
	printed, err := yaml.JSONToYAML(resource.JSON)
	source := string(printed)
	if err == nil && o.substitutesIn(resource) {
		source, err = o.root.variables.Substitute(source)
	}
	var object *manifest.Object
	if err == nil {
		object, err = parseObject(source, values)
	}
	if err != nil {
		object, _ = parseObject(string(printed), verbatim)
	}
	return object, err
}

func parseObject(source string, values placeholder.Values) (*manifest.Object, error) {
	parsed := manifest.Parse(source, values)
	if len(parsed.Objects) != 1 {
		return nil, errNotYAML
	}
	return parsed.Objects[0], nil
}

var errNotYAML = fmt.Errorf("the object is no longer valid YAML")

// explainSubstitution reports the string that breaks an object's substitution. It returns all the fields with a placeholder.
func (o *output) explainSubstitution(resource *kustomize.Resource, cause error) (unknown []manifest.Path) {
	var culprit manifest.Path
	eachPlaceholder(resource, func(path manifest.Path, written string) {
		unknown = append(unknown, path)
		if v := o.root.variables; v != nil && culprit == nil {
			printed, _ := yaml.Marshal(map[string]string{"kind": written}) // a string always encodes
			if substituted, err := v.Substitute(string(printed)); err != nil {
				culprit = path
			} else if _, err := yaml.YAMLToJSON([]byte(substituted)); err != nil {
				culprit = path
			}
		}
	})
	if culprit == nil && unknown != nil {
		culprit = unknown[0]
	}
	tool, at := "clusterctl", o.build.Origin(resource, culprit)
	if o.root.variables != nil {
		tool, at = gitops.Flux, o.throughVariables(resource, culprit, at)
	}
	o.problems = append(o.problems, origin.Failure(at, "%s cannot substitute the variables in %s: %v", tool, culprit, cause))
	return unknown
}

func eachPlaceholder(resource *kustomize.Resource, visit func(path manifest.Path, written string)) {
	manifest.Walk(resource.Value(), nil, func(path manifest.Path, value any) {
		if written, _ := value.(string); strings.Contains(written, "${") {
			visit(slices.Clone(path), written)
		}
	})
}

func (o *output) findUnset(resource *kustomize.Resource) (unset []UnsetVariable) {
	eachPlaceholder(resource, func(path manifest.Path, written string) {
		seen := map[string]bool{}
		for _, use := range o.root.variables.UsesIn(written) {
			if use.IsUnset && !seen[use.Name] {
				seen[use.Name], unset = true, append(unset, UnsetVariable{
					path, use.Name, text.Nearest(use.Name, o.root.variables.Names()), o.root.variables.IsStrict,
				})
			}
		}
	})
	return unset
}

// asApplied returns an object that is not ours as Flux applies it, or nil. Without Flux, its placeholders stay as they are.
func (o *output) asApplied(resource *kustomize.Resource) (*manifest.Object, origin.Finder) {
	object, _ := o.substitute(resource, verbatim) // a failure leaves the placeholders, which then count as unknown
	if d := o.root.deployment; d != nil && object != nil {
		object = d.Metadata.On(object)
	}
	return object, func(path manifest.Path) Origin { return o.originIn(resource, path) }
}

// noteUnset reports a variable in another project's object, if the lack of its value keeps ours from being applied too.
func (o *output) noteUnset(resource *kustomize.Resource) {
	if !o.substitutesIn(resource) || !o.root.variables.IsStrict {
		return
	}
	for _, unset := range o.findUnset(resource) {
		o.problems = append(o.problems, origin.Failure(o.build.Origin(resource, unset.Path),
			"${%s} has no value in the Flux Kustomization, so Flux applies nothing of it", unset.Name))
	}
}

// Origin leads a field that a variable fills to that variable's value.
func (o *output) Origin(object *Object, path manifest.Path) Origin {
	if d := o.root.deployment; d != nil && d.DefaultNamespace != "" && object.resource.Namespace == "" && path.Equal(namespacePath) {
		return o.root.deployer.At(gitops.DestinationNamespace)
	}
	return o.originIn(object.resource, path)
}

func (o *output) KeyOrigin(object *Object, path manifest.Path) Origin {
	if at, isCommon := o.root.metadata().Origin(path); isCommon {
		return at
	}
	return o.build.KeyOrigin(object.resource, path)
}

func (o *output) originIn(resource *kustomize.Resource, path manifest.Path) Origin {
	if at, isCommon := o.root.metadata().Origin(path); isCommon {
		return at
	}
	found := o.build.Origin(resource, path)
	if o.substitutesIn(resource) {
		return o.throughVariables(resource, path, found)
	}
	return found
}

// throughVariables blames a variable's value if the string is that variable alone. In a longer string the values are related places.
func (o *output) throughVariables(resource *kustomize.Resource, path manifest.Path, found Origin) Origin {
	written := manifest.String(resource.Value(), manifest.Present(resource.Value(), path))
	uses := o.root.variables.UsesIn(written)
	if len(uses) == 1 && uses[0].At != nil && strings.HasPrefix(written, "${") && strings.HasSuffix(written, "}") {
		value := uses[0].At(nil)
		value.Others = slices.Concat([]Contribution{found.As("Flux substitutes it here")}, value.Others, found.Others)
		return value
	}
	for _, use := range uses {
		if use.At != nil {
			found.Others = append(found.Others, use.At(nil).As("the value of "+use.Name))
		}
	}
	return found
}

func (r *root) metadata() gitops.Metadata {
	if r.deployment == nil {
		return gitops.Metadata{}
	}
	return r.deployment.Metadata
}
