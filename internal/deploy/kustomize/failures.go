package kustomize

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"sort"
	"strconv"
	"strings"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	utiljson "k8s.io/apimachinery/pkg/util/json"

	"github.com/capi-ls/capi-ls/internal/base/ledger"
	"github.com/capi-ls/capi-ls/internal/deploy/origin"
	"github.com/capi-ls/capi-ls/internal/input/classify"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// maxFailures bounds the search, in which each failure costs several builds.
const maxFailures = 100

// buildAroundFailures drops the first step that fails, until the rest builds. The library's errors name no line, and often no file.
func (b *Build) buildAroundFailures() []*Resource {
	whole := moment{b.top, len(b.steps)}
	b.dropPatchesOfWhatIsLeftOut()
	for range maxFailures {
		resources, err := b.run(&run{last: whole.last, takes: b.takes}, b.top)
		if err == nil {
			return resources
		}
		if !b.dropFirstFailure(whole, err) {
			break
		}
	}
	if b.drop(b.top.steps...); len(b.top.steps) > 0 {
		b.Problems = append(b.Problems,
			origin.Omission(b.top.steps[0].at(nil), ledger.NotBuilt, "too many of this build's entries fail", "mend those that are reported"))
	}
	return nil
}

// dropPatchesOfWhatIsLeftOut spares the search for the commonest failure: the patch of an object that a remote base would bring.
func (b *Build) dropPatchesOfWhatIsLeftOut() {
	if !b.HasGaps() {
		return
	}
	for _, s := range b.steps {
		if s.patch == nil || s.patch.Target != nil || s.patch.field("kind") == "" || !b.mayLackObjectsAt(s.layer.scope(), s.order) {
			continue
		}
		isAlike := func(o *Source) bool { return o.Kind == s.patch.field("kind") }
		if !slices.ContainsFunc(b.steps, func(other *step) bool { return s.reaches(other) && slices.ContainsFunc(other.sources(), isAlike) }) {
			b.drop(s)
			b.Problems = append(b.Problems, s.patch.leftOut()...)
		}
	}
}

// leftOut explains a patch whose object was not built. One of another kind than ours needs no word, since the entry that is
// missing has one.
func (p *patch) leftOut() []origin.Problem {
	if !classify.IsClusterAPIGroup(p.identity().group) {
		return nil
	}
	return []origin.Problem{origin.Omission(p.body.At("metadata", "name"), ledger.NotBuilt,
		fmt.Sprintf("%s %q is not among the objects that could be built", p.field("kind"), p.field("metadata.name")), pipeRemedy)}
}

func (b *Build) errorAt(at moment) error {
	_, err := b.run(&run{last: at.last, takes: b.takes}, at.scope)
	return err
}

// ownSteps returns the steps that work on a layer's objects as a whole: its own and its components'.
func (b *Build) ownSteps(l *layer) (steps []*step) {
	for _, s := range l.steps {
		if !b.dropped[s] && s.stage == componentStage {
			steps = append(steps, b.ownSteps(s.included)...)
		}
		if !b.dropped[s] {
			steps = append(steps, s)
		}
	}
	return steps
}

// dropFirstFailure is given a moment that fails, and reports whether it found the cause.
func (b *Build) dropFirstFailure(failing moment, cause error) bool {
	if b.dropConfigurations(failing, cause) {
		return true
	}
	steps := b.ownSteps(failing.scope)
	if len(steps) == 0 {
		return false
	}
	first := sort.Search(len(steps)-1, func(i int) bool {
		err := b.errorAt(steps[i].after())
		if err != nil {
			cause = err
		}
		return err != nil
	})
	s := steps[first]
	if s.included != nil && s.stage == resourceStage {
		inner := moment{s.included, s.order}
		if err := b.errorAt(inner); err != nil {
			return b.dropFirstFailure(inner, err)
		}
	}
	b.drop(b.copiesOf(s)...)
	b.Problems = append(b.Problems, b.explain(s, cause)...)
	return true
}

// copiesOf returns a step, and the same one wherever else its kustomization is included. A base fails alike for all that use it.
func (b *Build) copiesOf(s *step) []*step {
	copies, scope := []*step{s}, s.layer.scope()
	for _, includer := range b.steps {
		if l := includer.included; l != nil && !l.isComponent && l.dir == scope.dir && l.last-l.first == scope.last-scope.first {
			copies = append(copies, b.steps[l.first+s.order-scope.first-1])
		}
	}
	return copies
}

// dropConfigurations finds out whether a layer, or one of its components, builds without its configurations.
func (b *Build) dropConfigurations(failing moment, cause error) bool {
	layers := []*layer{failing.scope}
	for _, s := range b.ownSteps(failing.scope) {
		if s.stage == componentStage {
			layers = append(layers, s.included)
		}
	}
	for _, l := range layers {
		if len(l.files) == 0 || b.unconfigured[l] {
			continue
		}
		// With no step taken, only the configurations can fail. A schema is read only once a patch needs it.
		_, err := b.run(&run{takes: func(s *step) bool { return s.order == 0 }}, l)
		if err == nil && l.settings.OpenAPI != nil && strings.Contains(cause.Error(), "invalid schema file") {
			err = cause
		}
		if err != nil {
			b.unconfigured[l] = true
			problem := origin.Failure(l.at.At(l.firstSetting()), "Kustomize cannot use these files: %s", plainly(err))
			problem.OnKey, b.Problems = true, append(b.Problems, problem)
			return true
		}
	}
	return false
}

func (l *layer) firstSetting() string {
	switch {
	case l.settings.Configurations != nil:
		return "configurations"
	case l.settings.Crds != nil:
		return "crds"
	}
	return "openapi"
}

func (b *Build) dropSecretReader(s *step) {
	b.drop(s)
	b.Problems = append(b.Problems, origin.Omission(s.at(nil), ledger.NotBuilt,
		"it copies a Secret's data, which a finding must never show", "copy what is not secret from a ConfigMap"))
}

var secretsData = regexp.MustCompile(`\b(data|stringData)\b`)

// explain words the failure of a step. It is no mistake if what the step looks for may be in something that was left out.
func (b *Build) explain(s *step, cause error) []origin.Problem {
	isExcused := b.mayLackObjectsAt(s.layer.scope(), s.order)
	switch {
	case s.generator != nil && (!isExcused || !strings.Contains(cause.Error(), "cannot merge or replace")):
		return []origin.Problem{s.explainGenerator(cause)}
	case s.patch != nil:
		p, before := s.patch, b.stateAt(s.before())
		isUnmatched := p.Target == nil && p.field("kind") != "" && !slices.ContainsFunc(before, p.selects)
		if isUnmatched && (isExcused || slices.ContainsFunc(before, p.mayNameByPlaceholder)) {
			return p.leftOut()
		}
		problem := b.explainPatch(s, cause)
		problem.Sensitive = secretsData.MatchString(p.Patch.Patch) && p.identity().kind != "ConfigMap"
		return []origin.Problem{problem}
	case s.stage <= resourceStage && strings.Contains(cause.Error(), "already registered id"):
		return []origin.Problem{b.explainDuplicate(s, cause)}
	case isExcused && s.stage != resourceStage:
		return nil
	case s.replacement != nil:
		return []origin.Problem{b.explainReplacement(s, cause)}
	}
	return []origin.Problem{origin.Failure(s.at(nil), "Kustomize fails here: %s", plainly(cause))}
}

func (b *Build) explainDuplicate(s *step, cause error) origin.Problem {
	const refuses = "Kustomize refuses a second %s named %q in one build"
	var earlier []*Source
	for _, r := range b.stateAt(s.before()) {
		earlier = append(earlier, &Source{APIVersion: r.APIVersion, Kind: r.Kind, Name: r.Name, Namespace: r.Namespace, At: r.Source.At})
	}
	for _, source := range s.sources() {
		for _, other := range earlier {
			if other.APIVersion != source.APIVersion || other.Kind != source.Kind || other.Name != source.Name ||
				effectiveNamespace(other.Namespace) != effectiveNamespace(source.Namespace) {
				continue
			}
			at, first := source.At.At("metadata", "name"), other.At.At("metadata", "name")
			if at.Written == first.Written { // the file is listed twice
				at = s.at(nil)
			}
			at.Others = []origin.Contribution{first.As("the first one")}
			return origin.Failure(at, refuses, source.Kind, source.Name)
		}
		earlier = append(earlier, source)
	}
	_, id, _ := strings.Cut(plainly(cause), "already registered id: ")
	return origin.Failure(s.at(nil), "this brings in %s a second time, which Kustomize refuses", id)
}

func (b *Build) explainPatch(s *step, cause error) origin.Problem {
	p, before := s.patch, b.stateAt(s.before())
	var problem origin.Problem
	switch {
	case !p.isJSON() && manifest.Map(p.value(), nil) == nil:
		problem = p.unreadable(cause)
	case p.isJSON() && p.Target == nil:
		problem = origin.Failure(s.at(nil), "a JSON patch needs a target")
	case p.isJSON():
		problem = b.explainOperations(s, cause)
	case p.field("kind") == "" || p.field("metadata.name") == "":
		problem = origin.Failure(p.body(nil), "a merge patch needs kind and metadata.name, even with a target")
	case p.Target == nil && !slices.ContainsFunc(before, p.selects):
		problem = explainNoMatch(p.identity(), p.identityOrigin, before)
		problem.Kind, problem.Message = origin.Failed, "Kustomize fails, since "+problem.Message
	case p.field("kind") == "Secret":
		problem = origin.Failure(p.body(nil), "Kustomize cannot apply this patch to the Secret")
	default:
		problem = origin.Failure(p.body(nil), "Kustomize cannot apply this patch: %s", plainly(cause))
		if parsed := manifest.Parse(p.Patch.Patch, placeholder.Values{Verbatim: true}); len(parsed.Problems) > 0 {
			problem = p.unreadable(cause)
		} else if at := p.misfit(before); at != nil {
			problem.At, problem.Message = p.body(at), fmt.Sprintf("Kustomize cannot merge %s, whose type is not that of the field it patches", at)
		}
	}
	return problem
}

// misfit returns the first path at which a merge patch has a mapping or a list where its target has something else.
func (p *patch) misfit(objects state) (found manifest.Path) {
	shapeOf := func(value any) string {
		if name := manifest.TypeName(value); name == "object" || name == "array" || name == "null" {
			return name
		}
		return "scalar"
	}
	for _, r := range objects {
		manifest.Walk(p.value(), nil, func(path manifest.Path, value any) {
			old, _ := manifest.Get(r.Value(), path)
			if found == nil && old != nil && value != nil && shapeOf(old) != shapeOf(value) && p.selects(r) {
				found = slices.Clone(path)
			}
		})
	}
	return found
}

// applyOperations returns an object before each of a JSON patch's operations and after the last, as far as they can be applied.
func (p *patch) applyOperations(object map[string]any) (values []map[string]any, err error) {
	defer func() {
		if cause := recover(); cause != nil { // the library panics on some operations that lack a field
			err = fmt.Errorf("%v", cause)
		}
	}()
	encoded, _ := json.Marshal(object) // it was decoded from JSON
	for i, written := range append([]any{nil}, manifest.List(p.value(), nil)...) {
		if i > 0 {
			var one jsonpatch.Patch
			if one, err = jsonpatch.DecodePatch([]byte(manifest.JSON([]any{written}))); err == nil {
				encoded, err = one.Apply(encoded)
			}
		}
		var value map[string]any
		if err != nil || utiljson.Unmarshal(encoded, &value) != nil {
			return values, err
		}
		if i == 0 && value != nil && !manifest.Has(value, annotationsPath) { // during a build, every object has Kustomize's own
			manifest.Set(value, annotationsPath, map[string]any{})
			encoded, _ = json.Marshal(value)
		}
		values = append(values, value)
	}
	return values, nil
}

var (
	annotationsPath = manifest.P("metadata.annotations")
	operationNames  = manifest.Keys(operands)
)

func (b *Build) explainOperations(s *step, cause error) origin.Problem {
	p := s.patch
	for _, r := range b.stateAt(s.before()) {
		if !p.selects(r) {
			continue
		}
		values, err := p.applyOperations(r.Value())
		if err == nil || len(values) == 0 {
			continue
		}
		index := len(values) - 1
		o, at, object := p.operations()[index], p.body.Under(strconv.Itoa(index)), values[index]
		key, needed := "path", o.path
		if len(o.from) > 0 && !manifest.Has(object, o.from) {
			key, needed = "from", o.from
		}
		present := manifest.Present(object, needed)
		slips := slipsIn(manifest.Map(p.value(), manifest.Path{strconv.Itoa(index)}), at)
		switch {
		case slips != nil && (o.op == "" || len(o.path) == 0 || operands[o.op] == "from" && len(o.from) == 0):
			slips[0].Kind = origin.Failed
			return slips[0]
		case !slices.Contains(operationNames, o.op):
			return origin.Failure(at.At("op"), "%q is not a JSON patch operation", o.op).Suggesting(text.Nearest(o.op, operationNames))
		case !strings.HasPrefix(manifest.String(p.value(), manifest.Path{strconv.Itoa(index), "path"}), "/"):
			return origin.Failure(at.At("path"), "a JSON patch's path starts with / and has / between its keys")
		case len(present) < len(needed):
			absent := needed[:len(present)+1]
			problem := origin.Failure(pointerPart(at.At(key), needed, len(present)),
				"Kustomize cannot %s %s, since %s %q has no %s", o.op, o.path.Pointer(), r.Kind, r.Source.Name, absent)
			return problem.Suggesting(text.Nearest(absent.Last(), manifest.Keys(manifest.Map(object, present))))
		}
		return origin.Failure(at(nil), "Kustomize cannot apply this operation to %s %q: %s", r.Kind, r.Source.Name, plainly(err))
	}
	return origin.Failure(p.body(nil), "Kustomize cannot apply this patch: %s", plainly(cause))
}

// pointerPart narrows the origin of a JSON pointer to one of its keys.
func pointerPart(at origin.Origin, pointer manifest.Path, index int) origin.Origin {
	at.Part = &text.Span{Start: len(pointer[:index].Pointer()) + 1, End: len(pointer[:index+1].Pointer())}
	return at
}

func (b *Build) explainReplacement(s *step, cause error) origin.Problem {
	before, message := b.stateAt(s.before()), plainly(cause)
	at := s.at(nil)
	switch source := s.replacement.Source; {
	case source != nil && sourceIn(before, source) == nil:
		identity := selection{kind: source.Kind, name: source.Name, namespace: source.Namespace, group: source.Group, version: source.Version}
		problem := explainNoMatch(identity, func(key string) origin.Origin { return s.at.At("source", key) }, before)
		problem.Kind, problem.Message = origin.Failed, "Kustomize fails, since "+problem.Message
		return problem
	case source != nil && parseFieldPath(source.FieldPath).in(sourceIn(before, source).Value()) == nil:
		at = s.at.At("source", "fieldPath")
	default:
		for i, target := range s.replacement.Targets {
			if target == nil {
				continue
			}
			for j, written := range target.FieldPaths {
				if strings.Contains(message, `"`+written+`"`) {
					at = item(item(s.at, "targets", i), "fieldPaths", j)(nil)
				}
			}
		}
	}
	return origin.Failure(at, "Kustomize cannot make this replacement: %s", message)
}
