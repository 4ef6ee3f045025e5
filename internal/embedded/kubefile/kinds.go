// Package kubefile reads the files that Kubernetes decodes on a node, with Kubernetes' own decoder, types and validation.
package kubefile

import (
	"encoding/json"
	"reflect"
	"slices"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/apiserver/pkg/apis/apiserver"
	apiserverv1 "k8s.io/apiserver/pkg/apis/apiserver/v1"
	apiservervalidation "k8s.io/apiserver/pkg/apis/apiserver/validation"
	"k8s.io/apiserver/pkg/apis/audit"
	auditv1 "k8s.io/apiserver/pkg/apis/audit/v1"
	auditvalidation "k8s.io/apiserver/pkg/apis/audit/validation"
	authenticationcel "k8s.io/apiserver/pkg/authentication/cel"
	kubeletv1beta1 "k8s.io/kubelet/config/v1beta1"

	"github.com/capi-ls/capi-ls/internal/embedded"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/shape"
)

// The kinds that other packages name.
const (
	KubeletConfiguration = "KubeletConfiguration"
	Pod                  = "Pod"
)

// TypesMinor is the minor of Kubernetes whose Go types are linked. A later one may have more fields.
const TypesMinor = 36

type kind struct {
	name   string
	goType reflect.Type
	group  string
	// versions have the same fields.
	versions []string
	// retired are further versions, which Kubernetes read before the minor retiredIn.
	retired   []string
	retiredIn int
	// noun names such a file, and failure is what happens if it is refused.
	noun, failure string
	// flag is the API server's, that names such a file.
	flag string
	// isStrict marks a kind that is refused for an unknown field.
	isStrict bool
	validate func(document any) field.ErrorList
}

const (
	apiServerGroup = "apiserver.config.k8s.io"
	noAPIServer    = "the API server does not start"
)

var kinds = []*kind{
	{
		name: KubeletConfiguration, goType: reflect.TypeFor[kubeletv1beta1.KubeletConfiguration](), group: "kubelet.config.k8s.io",
		versions: []string{"v1beta1"}, noun: "the kubelet's configuration", failure: "the kubelet does not start",
	},
	{
		name: Pod, goType: reflect.TypeFor[corev1.Pod](), versions: []string{"v1"}, noun: "the Pod", failure: "the Pod does not start",
		validate: validateMounts,
	},
	{
		name: "Policy", goType: reflect.TypeFor[auditv1.Policy](), group: "audit.k8s.io", versions: []string{"v1"},
		retired: []string{"v1beta1", "v1alpha1"}, retiredIn: 24,
		noun: "the audit policy", failure: noAPIServer, flag: "audit-policy-file", validate: validatePolicy,
	},
	{
		name: "EncryptionConfiguration", goType: reflect.TypeFor[apiserverv1.EncryptionConfiguration](), group: apiServerGroup,
		versions: []string{"v1"}, noun: "the encryption configuration", failure: noAPIServer, flag: "encryption-provider-config",
		isStrict: true, validate: validateEncryption,
	},
	{
		name: "AuthenticationConfiguration", goType: reflect.TypeFor[apiserverv1.AuthenticationConfiguration](), group: apiServerGroup,
		versions: []string{"v1", "v1beta1", "v1alpha1"}, noun: "the authentication configuration", failure: noAPIServer,
		flag: "authentication-config", isStrict: true, validate: validateAuthentication,
	},
	{ // its validation looks for files on this machine
		name: "AuthorizationConfiguration", goType: reflect.TypeFor[apiserverv1.AuthorizationConfiguration](), group: apiServerGroup,
		versions: []string{"v1", "v1beta1", "v1alpha1"}, noun: "the authorization configuration", failure: noAPIServer,
		flag: "authorization-config", isStrict: true,
	},
}

func findKind(matches func(*kind) bool) *kind {
	if at := slices.IndexFunc(kinds, matches); at >= 0 {
		return kinds[at]
	}
	return nil
}

// KindNamedBy returns the kind of the file that a flag of the API server names, or "".
func KindNamedBy(flag string) string {
	if k := findKind(func(k *kind) bool { return k.flag == flag }); k != nil {
		return k.name
	}
	return ""
}

// MayHoldObject reports whether a text declares a known kind at its top.
func MayHoldObject(content string) bool {
	for line := range strings.Lines(content) {
		written, declares := strings.CutPrefix(line, "kind:")
		if !declares {
			_, written, declares = strings.Cut(line, `"kind":`)
			written, _, _ = strings.Cut(written, ",")
		}
		if declares && findKind(func(k *kind) bool { return k.name == strings.Trim(written, "\"' \r\n") }) != nil {
			return true
		}
	}
	return false
}

var knownSchemas = struct {
	sync.Mutex
	shape.GoTypes
}{GoTypes: shape.GoTypes{Tag: "json", IsScalar: decodesItself, Describe: describe}}

func decodesItself(t reflect.Type) bool {
	return reflect.PointerTo(t).Implements(reflect.TypeFor[json.Unmarshaler]())
}

func describe(t reflect.Type, s *shape.Schema) {
	s.Title = t.Name()
	if documented, isDocumented := reflect.Zero(t).Interface().(interface{ SwaggerDoc() map[string]string }); isDocumented {
		for name, description := range documented.SwaggerDoc() {
			if property, isField := s.Properties[name]; isField {
				property.Description = description
				s.Properties[name] = property
			}
		}
	}
}

func (k *kind) schema() *shape.Schema {
	knownSchemas.Lock()
	defer knownSchemas.Unlock()
	return new(knownSchemas.Of(k.goType))
}

func validatePolicy(document any) field.ErrorList {
	var written auditv1.Policy
	var policy audit.Policy
	embedded.Convert(document, &written)
	_ = auditv1.Convert_v1_Policy_To_audit_Policy(&written, &policy, nil) // these conversions only copy
	if len(policy.Rules) == 0 {
		return field.ErrorList{field.Required(field.NewPath("rules"), "")}
	}
	return auditvalidation.ValidatePolicy(&policy)
}

func validateEncryption(document any) field.ErrorList {
	var written apiserverv1.EncryptionConfiguration
	var config apiserver.EncryptionConfiguration
	embedded.Convert(document, &written)
	apiserverv1.SetObjectDefaults_EncryptionConfiguration(&written)
	_ = apiserverv1.Convert_v1_EncryptionConfiguration_To_apiserver_EncryptionConfiguration(&written, &config, nil)
	refusals := apiservervalidation.ValidateEncryptionConfiguration(&config, false)
	for _, refusal := range refusals {
		refusal.BadValue = field.OmitValueType{} // it may hold a key
	}
	return refusals
}

var claimsCompiler = sync.OnceValue(authenticationcel.NewDefaultCompiler)

func validateAuthentication(document any) field.ErrorList {
	var written apiserverv1.AuthenticationConfiguration
	var config apiserver.AuthenticationConfiguration
	embedded.Convert(document, &written)
	_ = apiserverv1.Convert_v1_AuthenticationConfiguration_To_apiserver_AuthenticationConfiguration(&written, &config, nil)
	return apiservervalidation.ValidateAuthenticationConfiguration(claimsCompiler(), &config, nil)
}

func validateMounts(pod any) (refusals field.ErrorList) {
	var volumes []string
	for _, path := range manifest.Expand(pod, manifest.P("spec.volumes.*.name")) {
		volumes = append(volumes, manifest.String(pod, path))
	}
	if slices.ContainsFunc(volumes, embedded.IsOpaque) || manifest.String(pod, manifest.P("spec.volumes")) != "" {
		return nil
	}
	for _, path := range manifest.Expand(pod, manifest.P("spec.*.*.volumeMounts.*.name")) {
		if name := manifest.String(pod, path); !slices.Contains(volumes, name) {
			refusals = append(refusals, &field.Error{Type: field.ErrorTypeNotFound, Field: path.String(), BadValue: name,
				Detail: "no such volume"})
		}
	}
	return refusals
}
