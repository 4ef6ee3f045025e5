package policy

import (
	"errors"
	"fmt"
	"slices"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apiserver/pkg/admission/plugin/webhook/predicates/rules"

	"github.com/capi-ls/capi-ls/internal/input/schema"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
)

// matchedVersion returns the version in which some resources take in the request, or nil if they leave it out.
func (r *review) matchedVersion(resources *admissionv1.MatchResources) *schema.Version {
	versions := []*schema.Version{r.Version}
	if resources.MatchPolicy == nil || *resources.MatchPolicy == admissionv1.Equivalent {
		versions = append(versions, r.Version.Kind.Versions...)
	}
	firstIn := func(listed []admissionv1.NamedRuleWithOperations) *schema.Version {
		for _, version := range versions {
			for _, rule := range listed {
				matcher := rules.Matcher{Rule: rule.RuleWithOperations, Attr: r.attributes(version)}
				if matcher.Matches() && (rule.ResourceNames == nil || slices.Contains(rule.ResourceNames, r.name)) {
					return version
				}
			}
		}
		return nil
	}
	switch {
	case firstIn(resources.ExcludeResourceRules) != nil:
		return nil
	case len(resources.ResourceRules) == 0:
		return r.Version
	}
	return firstIn(resources.ResourceRules)
}

// selects reports whether the selectors of some resources take in the object. Its error says why that cannot be told.
func (r *review) selects(resources *admissionv1.MatchResources) (bool, error) {
	own, _ := matches(resources.ObjectSelector, r.labels)
	old, _ := matches(resources.ObjectSelector, r.oldLabels)
	if !own && (r.Old == nil || !old) {
		return false, nil
	}
	selector := resources.NamespaceSelector
	if !r.Version.Kind.IsNamespaced() || selector == nil || len(keysOf(selector)) == 0 {
		return true, nil
	}
	namespace, err := r.namespaceObject()
	readsOnlyName := !slices.ContainsFunc(keysOf(selector), func(key string) bool { return key != corev1.LabelMetadataName })
	if err != nil && (!readsOnlyName || placeholder.IsUnknown(r.namespace)) {
		return false, err
	}
	return matches(selector, namespace.Labels)
}

// matches is false where a label that the selector reads is a placeholder.
func matches(selector *metav1.LabelSelector, set map[string]string) (bool, error) {
	if selector == nil {
		return true, nil
	}
	parsed, err := metav1.LabelSelectorAsSelector(selector)
	readsUnknown := slices.ContainsFunc(keysOf(selector), func(key string) bool { return placeholder.IsUnknown(set[key]) })
	return err == nil && !readsUnknown && parsed.Matches(labels.Set(set)), err
}

func keysOf(selector *metav1.LabelSelector) []string {
	keys := manifest.Keys(selector.MatchLabels)
	for _, requirement := range selector.MatchExpressions {
		keys = append(keys, requirement.Key)
	}
	return keys
}

var errOpenNamespace = errors.New("the namespace of the object is not known")

// namespaceObject returns the object's Namespace. With an error, it has only its name.
func (r *review) namespaceObject() (namespace *corev1.Namespace, err error) {
	namespace = &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: r.namespace}}
	switch found := named(r.context, "Namespace", &r.namespace); {
	case placeholder.IsUnknown(r.namespace):
		err = errOpenNamespace
	case len(found) != 1:
		err = fmt.Errorf("the workspace does not have exactly one Namespace %q", r.namespace)
	default:
		err = decode(found[0], namespace)
	}
	namespace.Labels = labels.Merge(namespace.Labels, labels.Set{corev1.LabelMetadataName: r.namespace})
	return namespace, err
}

// parameters returns the objects to evaluate a binding with. That is one nil for a policy that takes none.
func (r *review) parameters(b *binding) (found []runtime.Object, err error) {
	kind, ref := b.policy.Spec.ParamKind, b.Spec.ParamRef
	if kind == nil || ref == nil {
		return []runtime.Object{nil}, nil
	}
	names := map[string]bool{}
	for _, object := range named(r.context, kind.Kind, nil) {
		parameter := &unstructured.Unstructured{Object: object.Value}
		isNear := object.Namespace == "" || object.Namespace == ref.Namespace || ref.Namespace == "" && object.Namespace == r.namespace
		isSelected, _ := matches(ref.Selector, parameter.GetLabels())
		if object.APIVersion != kind.APIVersion || !isNear || !isSelected || ref.Name != "" && ref.Name != object.Name {
			continue
		}
		if names[object.Name] || manifest.HoldsUnknown(object.Value) {
			return nil, fmt.Errorf("its %s %q has a placeholder, or the workspace has different ones", kind.Kind, object.Name)
		}
		found, names[object.Name] = append(found, parameter), true
	}
	if found == nil {
		return nil, fmt.Errorf("the %s with its parameters is not in the workspace", kind.Kind)
	}
	return found, nil
}
