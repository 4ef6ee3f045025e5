// Package policy holds objects against a cluster's ValidatingAdmissionPolicies, with the API server's own compiler and evaluator.
//
// The API server's plugin around those needs a live cluster, so the matching of bindings and the lookup of parameters are done here.
package policy

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"

	admissionv1 "k8s.io/api/admissionregistration/v1"

	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

// Group is the API group of policies and of their bindings.
const Group = "admissionregistration.k8s.io"

const (
	policyKind  = "ValidatingAdmissionPolicy"
	bindingKind = "ValidatingAdmissionPolicyBinding"
)

// Set is the policies that are in force, with the objects that they read. A nil *Set has none.
type Set struct {
	bindings []*binding
	// context holds the Namespaces and the parameters.
	context []*manifest.Object
}

type policy struct {
	admissionv1.ValidatingAdmissionPolicy
	// problem says why the policy cannot be evaluated, or is "".
	problem  string
	compiled func() *compiled
}

type binding struct {
	admissionv1.ValidatingAdmissionPolicyBinding
	policy *policy
	// caveat says why the cluster may not have the binding or the policy in this form, or is "".
	caveat string
}

// ContextKinds returns the kinds of the other objects that some policies and bindings read.
func ContextKinds(objects []*manifest.Object) (kinds []string) {
	for _, object := range objects {
		if kind := manifest.String(object.Value, manifest.P("spec.paramKind.kind")); kind != "" {
			kinds = append(kinds, kind)
		}
		spec := manifest.JSON(object.Value["spec"])
		if strings.Contains(spec, "namespaceSelector") || strings.Contains(spec, "namespaceObject") {
			kinds = append(kinds, "Namespace")
		}
	}
	return kinds
}

// Kinds are those of the objects that New takes.
var Kinds = []string{policyKind, bindingKind}

// New binds policies. context holds the objects of their ContextKinds. A policy without a binding has no effect, as in a cluster.
func New(objects, context []*manifest.Object) *Set {
	objects = distinct(objects)
	s := &Set{context: distinct(context)}
	for _, written := range named(objects, policyKind, nil) {
		p := &policy{}
		p.compiled = sync.OnceValue(p.compile)
		if err := decode(written, &p.ValidatingAdmissionPolicy); err != nil {
			p.problem = "it cannot be read: " + err.Error()
		} else if manifest.HoldsUnknown(written.Value["spec"]) {
			p.problem = "it has a placeholder"
		}
		for _, bound := range named(objects, bindingKind, nil) {
			b := &binding{policy: p}
			if err := decode(bound, &b.ValidatingAdmissionPolicyBinding); b.Spec.PolicyName != p.Name {
				continue
			} else if err != nil {
				p.problem = fmt.Sprintf("its binding %q cannot be read: %v", bound.Name, err)
			}
			if len(named(objects, policyKind, &p.Name)) > 1 || len(named(objects, bindingKind, &b.Name)) > 1 {
				b.caveat = "the workspace has different versions of the policy or of its binding, and this is by one of them"
			}
			s.bindings = append(s.bindings, b)
		}
	}
	return s
}

func decode[T any](object *manifest.Object, into *T) error {
	return json.Unmarshal([]byte(manifest.JSON(object.Value)), into)
}

func distinct(objects []*manifest.Object) (kept []*manifest.Object) {
	for _, object := range objects {
		if !slices.ContainsFunc(kept, func(known *manifest.Object) bool {
			return known.Name == object.Name && reflect.DeepEqual(known.Value, object.Value)
		}) {
			kept = append(kept, object)
		}
	}
	return kept
}

// named returns the objects of a kind, and with a name that is not nil only those of that name.
func named(objects []*manifest.Object, kind string, name *string) []*manifest.Object {
	return slices.DeleteFunc(slices.Clone(objects), func(o *manifest.Object) bool { return o.Kind != kind || name != nil && o.Name != *name })
}
