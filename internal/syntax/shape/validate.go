package shape

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"sync"

	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/listtype"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/objectmeta"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/pruning"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
	"k8s.io/kube-openapi/pkg/validation/spec"
	"k8s.io/kube-openapi/pkg/validation/strfmt"
	"k8s.io/kube-openapi/pkg/validation/validate"

	structuralschema "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"

	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

// Decode drops unknown fields and nulls from value, and fills in defaults. It returns the names of the unknown fields.
func Decode(root *Schema, value any) []string {
	unknown := pruning.PruneWithOptions(value, root, false, structuralschema.UnknownFieldPathOptions{TrackUnknownFieldPaths: true})
	defaulting.PruneNonNullableNullsWithoutDefaults(value, root)
	err, embedded := objectmeta.CoerceWithOptions(nil, value, root, false,
		objectmeta.CoerceOptions{DropInvalidFields: true, ReturnUnknownFieldPaths: true})
	if err == nil {
		unknown = append(unknown, embedded...)
	}
	defaulting.Default(value, root)
	return unknown
}

// Default fills in the defaults below a value, and drops nothing.
func Default(root *Schema, value any) { defaulting.Default(value, root) }

// Validator checks values against one schema, with the API server's own code. It is safe for concurrent use.
type Validator struct {
	root  *Schema
	rules func() []ruleSite
	fast  func() *fastValidator
}

// ruleSite is a topmost place with CEL rules. Compiling is slow, so it waits until a value is there.
type ruleSite struct {
	pattern  manifest.Path
	schema   *Schema
	compiled func() *cel.Validator
}

// NewValidator returns a validator that compiles root on first use.
func NewValidator(root *Schema) *Validator {
	return &Validator{root: root, fast: lazyFastValidator(root), rules: sync.OnceValue(func() []ruleSite { return findRules(root, nil) })}
}

// adaptToAPIServer makes the two changes that the API server makes to a CRD's schema.
func adaptToAPIServer(s *spec.Schema) {
	if intOrString, _ := s.Extensions.GetBool("x-kubernetes-int-or-string"); intOrString {
		s.Type, s.AnyOf = spec.StringOrArray{"integer", "string"}, nil
	}
	_ = validation.StripUnsupportedFormatsPostProcess(s)
	for name, property := range s.Properties {
		adaptToAPIServer(&property)
		s.Properties[name] = property
	}
	if s.Items != nil && s.Items.Schema != nil {
		adaptToAPIServer(s.Items.Schema)
	}
	if s.AdditionalProperties != nil && s.AdditionalProperties.Schema != nil {
		adaptToAPIServer(s.AdditionalProperties.Schema)
	}
}

type openAPIValidator struct{ schema *spec.Schema }

func (v openAPIValidator) Validate(value any, _ ...validation.ValidationOption) *validate.Result {
	return validate.NewSchemaValidator(v.schema, nil, "", strfmt.Default).Validate(value)
}

// IsSettled reports whether Decode would certainly leave a value as it is.
func (v *Validator) IsSettled(value any) bool { return v.fast().settled(value) }

// AcceptsFast returns a value with its defaults, and whether it then certainly meets the schema, which must have no CEL rule.
func (v *Validator) AcceptsFast(value any) (any, bool) {
	if !v.IsSettled(value) {
		value = runtime.DeepCopyJSONValue(value)
		defaulting.Default(value, v.root)
	}
	return value, len(v.rules()) == 0 && v.fast().passes(value)
}

// Doubtful counts the parts of a value that the fast validator cannot accept by itself.
func (v *Validator) Doubtful(value any) int { return v.fast().doubtful(value) }

// Validate checks OpenAPI constraints, list keys and embedded resources.
func (v *Validator) Validate(value any) field.ErrorList {
	if v.fast().passes(value) {
		return nil
	}
	return v.validateWith(v.fast().narrowed([]any{value}), value)
}

func (v *Validator) validateWith(openAPI *Schema, value any) field.ErrorList {
	converted := openAPI.ToKubeOpenAPI()
	adaptToAPIServer(converted)
	errs := validation.ValidateCustomResource(nil, value, openAPIValidator{converted})
	if fields, ok := value.(map[string]any); ok {
		errs = append(errs, listtype.ValidateListSetsAndMaps(nil, v.root, fields)...)
	}
	return append(errs, objectmeta.Validate(nil, value, v.root, false)...)
}

func findRules(s *Schema, pattern manifest.Path) []ruleSite {
	if s == nil || !hasRules(*s) {
		return nil
	}
	if len(s.XValidations) > 0 {
		isResource := len(pattern) == 0 || s.XEmbeddedResource
		return []ruleSite{{pattern, s, sync.OnceValue(func() *cel.Validator { return compileRules(s, isResource) })}}
	}
	sites := findRules(s.Items, pattern.Child(Element))
	if s.AdditionalProperties != nil {
		sites = append(sites, findRules(s.AdditionalProperties.Structural, pattern.Child(Element))...)
	}
	for _, name := range FieldNames(s) {
		property := s.Properties[name]
		sites = append(sites, findRules(&property, pattern.Child(name))...)
	}
	return sites
}

func hasRules(s Schema) bool {
	for _, property := range s.Properties {
		if hasRules(property) {
			return true
		}
	}
	return len(s.XValidations) > 0 || s.Items != nil && hasRules(*s.Items) ||
		s.AdditionalProperties != nil && s.AdditionalProperties.Structural != nil && hasRules(*s.AdditionalProperties.Structural)
}

// compiledRules is keyed by a hash of the schema, since kubeadm's few rules recur in many places and kinds.
var compiledRules sync.Map

func compileRules(s *Schema, isResource bool) *cel.Validator {
	compile := sync.OnceValue(func() *cel.Validator { return cel.NewValidator(s, isResource, celconfig.PerCallLimit) })
	encoded, err := json.Marshal(s)
	if isResource || err != nil {
		return compile()
	}
	shared, _ := compiledRules.LoadOrStore(sha256.Sum256(encoded), compile)
	return shared.(func() *cel.Validator)()
}

// HasRules reports whether the schema has CEL rules.
func (v *Validator) HasRules() bool { return len(v.rules()) > 0 }

// ValidateRules evaluates the CEL rules. old is nil on creation.
func (v *Validator) ValidateRules(ctx context.Context, object, old map[string]any) field.ErrorList {
	if old != nil { // only the library can pair the items of the old and the new lists
		errs, _ := cel.NewValidator(v.root, true, celconfig.PerCallLimit).Validate(ctx,
			nil, v.root, object, old, celconfig.RuntimeCELCostBudget)
		return errs
	}
	var errs field.ErrorList
	budget := int64(celconfig.RuntimeCELCostBudget)
	for _, site := range v.rules() {
		for _, path := range manifest.Expand(object, site.pattern) {
			var at *field.Path
			if len(path) > 0 {
				at = field.NewPath(path.String())
			}
			value, _ := manifest.Get(object, path)
			found, left := site.compiled().Validate(ctx, at, site.schema, value, nil, budget)
			if errs, budget = append(errs, found...), left; budget < 0 {
				return errs
			}
		}
	}
	return errs
}
