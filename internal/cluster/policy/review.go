package policy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/google/cel-go/common/types"
	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	runtimeschema "k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apiserver/pkg/admission"
	"k8s.io/apiserver/pkg/admission/plugin/cel"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
	"k8s.io/apiserver/pkg/authentication/user"

	"github.com/capi-ls/capi-ls/internal/input/schema"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
	"github.com/capi-ls/capi-ls/internal/syntax/shape"
)

// Served returns a fresh copy of an object, after the mutating webhooks, in some version of its kind.
type Served func(*schema.Version) (map[string]any, error)

// Request is an object on its way into the cluster.
type Request struct {
	Version *schema.Version
	// Old is nil on creation.
	Object, Old Served
	// Unknown lists the fields whose value cannot be told. A string with a placeholder in it need not be listed.
	Unknown []manifest.Path
}

// Violation is one validation that an object fails.
type Violation struct {
	Policy, Message string
	// Reads are the fields that the validation names, in the version that the policy matches.
	Reads []manifest.Path
	// Caveat says why a cluster may accept the object all the same, or is "".
	Caveat string
}

// Verdict is what the policies make of an object.
type Verdict struct {
	Violations []Violation
	// Undecided names the first policy that could not be evaluated, and says why.
	Undecided error
}

// review is one request's way through the policies.
type review struct {
	Request
	*Set
	name, namespace   string
	labels, oldLabels map[string]string
	verdict           Verdict
}

// openNamespace stands for the namespace of an object that names none.
var openNamespace = placeholder.StandIn("${NAMESPACE}")

// Review holds an object against every binding.
func (s *Set) Review(request Request) Verdict {
	if s == nil {
		return Verdict{}
	}
	r := &review{Request: request, Set: s}
	// Most objects are of a kind that no policy is about, and need not be copied.
	bindings := slices.DeleteFunc(slices.Clone(s.bindings), func(b *binding) bool { return !b.namesKind(request.Version.Kind) })
	if len(bindings) == 0 {
		return Verdict{}
	}
	object, old, err := r.objects(r.Version)
	if err != nil {
		return Verdict{Undecided: err}
	}
	r.name, r.namespace, r.labels = object.GetName(), object.GetNamespace(), object.GetLabels()
	if old != nil {
		r.oldLabels = old.GetLabels()
	}
	for _, b := range bindings {
		if err := r.apply(b); err != nil && r.verdict.Undecided == nil {
			r.verdict.Undecided = fmt.Errorf("ValidatingAdmissionPolicy %q was not evaluated: %w", b.policy.Name, err)
		}
	}
	return r.verdict
}

func (b *binding) namesKind(kind *schema.Kind) bool {
	return b.namesGroup(kind.Group) || b.namesGroup("*")
}

func (b *binding) namesGroup(group string) bool {
	resources := b.policy.Spec.MatchConstraints
	return resources != nil && slices.ContainsFunc(resources.ResourceRules, func(rule admissionv1.NamedRuleWithOperations) bool {
		return slices.Contains(rule.APIGroups, group)
	})
}

func (r *review) objects(version *schema.Version) (object, old *unstructured.Unstructured, err error) {
	serve := func(served Served) (*unstructured.Unstructured, error) {
		value, err := served(version)
		object := &unstructured.Unstructured{Object: value}
		if err == nil && version.Kind.IsNamespaced() && manifest.String(value, namespacePath) == "" {
			object.SetNamespace(openNamespace)
		}
		return object, err
	}
	if object, err = serve(r.Object); err == nil && r.Old != nil {
		old, err = serve(r.Old)
	}
	return object, old, err
}

var namespacePath = manifest.P("metadata.namespace")

func (r *review) attributes(version *schema.Version) admission.Attributes {
	operation, in := admission.Create, runtimeschema.GroupVersion{Group: version.Kind.Group, Version: version.Name}
	if r.Old != nil {
		operation = admission.Update
	}
	return admission.NewAttributesRecord(nil, nil, in.WithKind(version.Kind.Name), r.namespace, r.name,
		in.WithResource(version.Kind.Plural()), "", operation, nil, false, &user.DefaultInfo{})
}

// apply adds the violations of one binding. Its error says why they cannot be told.
func (r *review) apply(b *binding) error {
	narrowed := cmp.Or(b.Spec.MatchResources, &admissionv1.MatchResources{})
	version := r.matchedVersion(b.policy.Spec.MatchConstraints)
	denies, warns := slices.Contains(b.Spec.ValidationActions, admissionv1.Deny), slices.Contains(b.Spec.ValidationActions, admissionv1.Warn)
	if version == nil || r.matchedVersion(narrowed) == nil || !denies && !warns {
		return nil
	}
	byPolicy, policyErr := r.selects(b.policy.Spec.MatchConstraints)
	byBinding, bindingErr := r.selects(narrowed)
	switch {
	case !byPolicy && policyErr == nil, !byBinding && bindingErr == nil:
		return nil
	case policyErr != nil || bindingErr != nil:
		return cmp.Or(policyErr, bindingErr)
	case b.policy.problem != "":
		return errors.New(b.policy.problem)
	case b.policy.compiled().err != nil:
		firstLine, _, _ := strings.Cut(b.policy.compiled().err.Error(), "\n")
		cause, _, _ := strings.Cut(firstLine, " expecting {") // the parser goes on to list every token
		return errors.New(cause)
	}
	e := evaluation{review: r, binding: b, caveat: b.caveat}
	if !denies {
		e.caveat = "its binding only warns"
	} else if !b.namesGroup(version.Kind.Group) {
		e.caveat = cmp.Or(e.caveat, "the policy is for every API group, so it may be meant for another cluster")
	}
	return e.run(version)
}

// evaluation is one binding's look at one request.
type evaluation struct {
	*review
	*binding
	caveat string

	input           *admission.VersionedAttributes
	namespaceObject *corev1.Namespace
	namespaceErr    error
	// unknownWords are the names by which an expression would reach an unknown value.
	unknownWords []string
	undecided    error
}

func (e *evaluation) run(version *schema.Version) error {
	object, old, err := e.objects(version)
	if err != nil {
		return err
	}
	parameters, err := e.parameters(e.binding)
	if err != nil {
		return err
	}
	e.input = &admission.VersionedAttributes{
		Attributes: e.attributes(e.Version), VersionedKind: e.attributes(version).GetKind(), VersionedObject: object,
	}
	if e.noteUnknown(object.Object, version); old != nil {
		e.input.VersionedOldObject = old
		e.noteUnknown(old.Object, version)
	}
	if version.Kind.IsNamespaced() {
		e.namespaceObject, e.namespaceErr = e.review.namespaceObject()
	}
	for _, parameter := range parameters {
		if err := e.validate(version, parameter); err != nil {
			return err
		}
	}
	return e.undecided
}

func (e *evaluation) noteUnknown(value map[string]any, version *schema.Version) {
	note := func(path manifest.Path, _ string) {
		// An entry of a map, such as a label, can be reached without its name, and so can what lies in a value of any shape.
		for len(path) > 1 {
			if above := shape.At(version.Schema(), path.Parent()); above != nil && len(above.Properties) > 0 {
				break
			}
			path = path.Parent()
		}
		e.unknownWords = append(e.unknownWords, cmp.Or(path.Last(), "object"))
	}
	manifest.WalkUnknown(value, nil, note)
	for _, path := range e.Unknown {
		note(path, "")
	}
}

// canTell reports whether the result of an expression is the one that a cluster would get.
func (e *evaluation) canTell(text string) bool {
	words := word.FindAllString(e.policy.withVariables(text), -1)
	switch {
	case slices.Contains(words, "userInfo") || slices.Contains(words, "authorizer"):
		e.undecided = errors.New("it depends on who sends the object")
	case slices.Contains(words, "namespaceObject") && e.namespaceErr != nil:
		e.undecided = e.namespaceErr
	default:
		return !slices.ContainsFunc(words, func(w string) bool { return slices.Contains(e.unknownWords, w) })
	}
	return false
}

func (e *evaluation) validate(version *schema.Version, parameter runtime.Object) error {
	request := cel.CreateAdmissionRequest(e.input.Attributes,
		metav1.GroupVersionResource(e.attributes(version).GetResource()), metav1.GroupVersionKind(e.input.VersionedKind))
	var errs []error
	evaluate := func(evaluator cel.ConditionEvaluator) []cel.EvaluationResult {
		results, _, err := evaluator.ForInput(context.Background(), e.input, request, cel.OptionalVariableBindings{VersionedParams: parameter},
			cel.CreateNamespaceObject(e.namespaceObject), celconfig.RuntimeCELCostBudget)
		errs = append(errs, err)
		return results
	}
	spec, programs := e.policy.Spec, e.policy.compiled()
	conditions, validations, messages := evaluate(programs.conditions), evaluate(programs.validations), evaluate(programs.messages)
	if err := errors.Join(errs...); err != nil {
		return err
	}
	if !e.meets(conditions) {
		return nil
	}
	for i, result := range validations {
		validation := spec.Validations[i]
		switch {
		case !e.canTell(validation.Expression) || result.EvalResult == types.True:
		case result.Error != nil:
			e.fail(validation.Expression, result.Error)
		default:
			var message string
			if messages[i].Error == nil && messages[i].EvalResult != nil {
				message, _ = messages[i].EvalResult.Value().(string)
			}
			e.add(validation.Expression, cmp.Or(strings.TrimSpace(message), validation.Message, "it requires "+validation.Expression))
		}
	}
	return nil
}

// meets reports whether the match conditions surely hold. As in a cluster, one that is false counts before one that fails.
func (e *evaluation) meets(results []cel.EvaluationResult) bool {
	conditions, earlier, isSure := e.policy.Spec.MatchConditions, e.undecided, true
	for i, result := range results {
		if !e.canTell(conditions[i].Expression) {
			isSure = false
		} else if result.EvalResult == types.False {
			e.undecided = earlier
			return false
		}
	}
	failed := slices.IndexFunc(results, func(result cel.EvaluationResult) bool { return result.Error != nil })
	if isSure && failed >= 0 {
		e.fail(conditions[failed].Expression, results[failed].Error)
	}
	return isSure && failed < 0
}

// fail takes an expression that has no result, such as one that reads an absent field. By default that refuses the object.
func (e *evaluation) fail(text string, err error) {
	if failure := e.policy.Spec.FailurePolicy; failure == nil || *failure == admissionv1.Fail {
		e.add(text, err.Error())
	}
}

func (e *evaluation) add(text, message string) {
	violation := Violation{e.policy.Name, strings.Join(strings.Fields(message), " "), fieldsIn(e.policy.withVariables(text)), e.caveat}
	if !slices.ContainsFunc(e.verdict.Violations, violation.SameAs) {
		e.verdict.Violations = append(e.verdict.Violations, violation)
	}
}

// SameAs reports whether two violations say the same.
func (v Violation) SameAs(other Violation) bool {
	return v.Policy == other.Policy && v.Message == other.Message && v.Caveat == other.Caveat
}
