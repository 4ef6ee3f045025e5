package nodetext

import (
	"encoding/json"
	"reflect"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apiserver/pkg/apis/audit"
	auditv1 "k8s.io/apiserver/pkg/apis/audit/v1"
	auditvalidation "k8s.io/apiserver/pkg/apis/audit/validation"
	kubeletv1beta1 "k8s.io/kubelet/config/v1beta1"

	"github.com/capi-ls/capi-ls/internal/base/ledger"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

// Format is a sort of file that Kubernetes reads on a node.
type Format int

// The formats.
const (
	Other Format = iota
	KubeletConfiguration
	AuditPolicy
	Pod
)

// TypesMinor is the minor of Kubernetes whose Go types are linked. A later one may have more fields.
const TypesMinor = 36

var formats = [...]struct {
	goType           reflect.Type
	apiVersion, kind string
	// noun names such a file, and failure is what happens if it cannot be decoded.
	noun, failure string
}{
	Other: {noun: "the file"},
	KubeletConfiguration: {
		reflect.TypeFor[kubeletv1beta1.KubeletConfiguration](), "kubelet.config.k8s.io/v1beta1", "KubeletConfiguration",
		"the kubelet's configuration", "the kubelet does not start",
	},
	AuditPolicy: {reflect.TypeFor[auditv1.Policy](), "audit.k8s.io/v1", "Policy", "the audit policy", "the API server does not start"},
	Pod:         {reflect.TypeFor[corev1.Pod](), "v1", "Pod", "the Pod", "the Pod does not start"},
}

// Use is what a file is for, as far as its name and the arguments that name it say.
type Use struct {
	Format Format
	// Patch is kubeadm's name for a type of patch, or "" for a whole object.
	Patch string
}

// Object is a document of a known format.
type Object struct {
	Format Format
	*manifest.Document
}

// MayHoldObject reports whether a text has a line that declares a known format's kind.
func MayHoldObject(content string) bool {
	for line := range strings.Lines(content) {
		if kind, declares := strings.CutPrefix(line, "kind:"); declares {
			for _, format := range formats[KubeletConfiguration:] {
				if strings.Trim(kind, "\"' \r\n") == format.kind {
					return true
				}
			}
		}
	}
	return false
}

// Read decodes a file with Kubernetes' own types. A document's kind says which, and for a patch its use does.
func Read(content string, use Use) (objects []Object, faults []Fault, ended ledger.Outcome) {
	documents, faults, ended := parseYAML(content, formats[use.Format].noun)
	for _, document := range documents {
		d := decoder{document: document, format: use.Format}
		if use.Patch == "" {
			d.identify()
		}
		switch {
		case d.format == Other:
			continue
		case use.Patch == "json":
			d.decodeOperations(formats[d.format].goType)
		default:
			d.decode(nil, document.Value, formats[d.format].goType)
			objects = append(objects, Object{d.format, document})
		}
		if use.Patch == "" && d.format == AuditPolicy && !IsOpaque(content) {
			d.validatePolicy()
		} else if use.Patch == "" && d.format == Pod {
			d.validateMounts()
		}
		faults = append(faults, d.faults...)
	}
	return objects, faults, ended
}

// identify takes the format from the document's header, and holds the header to it.
func (d *decoder) identify() {
	header := func(key string) string { return manifest.String(d.document.Value, manifest.Path{key}) }
	group, _ := manifest.SplitAPIVersion(header("apiVersion"))
	if d.format == Pod { // people keep other manifests beside the static Pods
		d.format = Other
	}
	for format := KubeletConfiguration; format <= Pod; format++ {
		ownGroup, _ := manifest.SplitAPIVersion(formats[format].apiVersion)
		if header("kind") == formats[format].kind && (group == ownGroup || format == KubeletConfiguration) {
			d.format = format
		}
	}
	if d.format == Other {
		return
	}
	for _, wanted := range [][2]string{{"apiVersion", formats[d.format].apiVersion}, {"kind", formats[d.format].kind}} {
		if written := header(wanted[0]); written != wanted[1] && !IsOpaque(written) {
			d.invalid(manifest.Path{wanted[0]}, "the %s of %s must be %s", wanted[0], formats[d.format].noun, wanted[1])
			return
		}
	}
}

func (d *decoder) validatePolicy() {
	var written auditv1.Policy
	var policy audit.Policy
	if json.Unmarshal([]byte(manifest.JSON(d.document.Value)), &written) != nil ||
		auditv1.Convert_v1_Policy_To_audit_Policy(&written, &policy, nil) != nil {
		return // decode has said why
	}
	if len(policy.Rules) == 0 && d.faults == nil {
		d.invalid(manifest.Path{"kind"}, "the audit policy has no rules")
	}
	for _, refusal := range auditvalidation.ValidatePolicy(&policy) {
		path := manifest.Present(d.document.Value, manifest.ParseField(d.document.Value, refusal.Field))
		d.invalid(path, "the audit policy's %s is refused (%s)", refusal.Field, refusal.ErrorBody())
	}
}

func (d *decoder) validateMounts() {
	pod := d.document.Value
	var volumes []string
	for _, path := range manifest.Expand(pod, manifest.P("spec.volumes.*.name")) {
		volumes = append(volumes, manifest.String(pod, path))
	}
	if slices.ContainsFunc(volumes, IsOpaque) || d.faults != nil {
		return
	}
	for _, path := range manifest.Expand(pod, manifest.P("spec.*.*.volumeMounts.*.name")) {
		if name := manifest.String(pod, path); !slices.Contains(volumes, name) && !IsOpaque(name) {
			d.invalid(path, "the Pod has no volume %q", name)
		}
	}
}
