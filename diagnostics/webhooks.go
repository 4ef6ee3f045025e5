package diagnostics

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/capi-ls/capi-ls/internal/admission"
	"github.com/capi-ls/capi-ls/internal/finding"
	"github.com/capi-ls/capi-ls/internal/manifest"
	"github.com/capi-ls/capi-ls/internal/model"
	"github.com/capi-ls/capi-ls/internal/placeholder"
	"github.com/capi-ls/capi-ls/internal/text"
)

const (
	featureDisabled     = "feature-disabled"
	variableSchema      = "variable-schema"
	patchSelector       = "patch-selector"
	invalidPatch        = "invalid-patch"
	unknownWorkerClass  = "unknown-worker-class"
	clusterNameMismatch = "cluster-name-mismatch"
	invalidReference    = "invalid-reference"
	invalidSpec         = "invalid-spec"
)

// webhookRules groups upstream's errors by the field that they are about. The first row with a segment of the path wins.
var webhookRules = []struct {
	rule     string
	segments []string
}{
	{"invalid-health-check", []string{"healthCheck", "checks", "triggerIf"}},
	{"invalid-kubeadm-config", []string{"kubeadmConfigSpec"}},
	{"invalid-rollout", []string{"rollout", "remediation"}},
	{"invalid-naming", []string{"naming", "machineNaming"}},
	{"invalid-taint", []string{"taints"}},
	{"invalid-selector", []string{"selector", "clusterSelector", "namespaceSelector"}},
	{"invalid-version", []string{"version", "kubernetesVersions"}},
	{"invalid-network", []string{"clusterNetwork", "address", "gateway", "prefix"}},
	{"invalid-replicas", []string{"replicas"}},
	{invalidReference, []string{"templateRef", "infrastructureRef", "configRef", "classRef", "poolRef"}},
	{invalidMetadata, []string{"metadata"}},
}

func webhookRule(kind string, fault admission.Fault) string {
	switch {
	case strings.Contains(fault.Detail, "feature flag") || strings.Contains(fault.Detail, "feature gate"):
		return featureDisabled
	case fault.Hub.Under(manifest.P("spec.variables")):
		return variableSchema
	case fault.Hub.Under(manifest.P("spec.patches.*.definitions.*.selector")):
		return patchSelector
	case fault.Hub.Under(manifest.P("spec.patches")):
		return invalidPatch
	case strings.Contains(fault.Detail, "spec.selector"):
		return "invalid-selector"
	case strings.Contains(fault.Detail, "same value"):
		return clusterNameMismatch
	case strings.HasPrefix(kind, "KubeadmConfig") && !slices.Contains(fault.Hub, "metadata"):
		return "invalid-kubeadm-config"
	}
	for _, row := range webhookRules {
		if slices.ContainsFunc(row.segments, func(segment string) bool { return slices.Contains(fault.Hub, segment) }) {
			return row.rule
		}
	}
	return invalidSpec
}

func (p *pass) explainWebhook(fault admission.Fault) {
	switch rule := webhookRule(p.Kind, fault); {
	case p.Is("ClusterClass") && (rule == patchSelector || rule == variableSchema || fault.Path.Last() == "variable") && p.class().Hazy:
	case rule == patchSelector && slices.ContainsFunc(p.class().Slots, p.isMistyped): // mending the reference may mend the selector
	case p.Is("Cluster") && (model.VariableEntry(fault.Path) != nil || fault.Path.Equal(manifest.P("spec.topology.variables"))):
		p.explainVariable(fault)
	case fault.Path.Last() == "class" && strings.Contains(fault.Detail, "does not exist in ClusterClass"):
		p.explainWorkerClass(fault.Path)
	case strings.Contains(fault.Detail, "versions defined in the ClusterClass"):
		p.explainClassVersion(fault.Path)
	default:
		fault.Detail = p.inAuthorsWords(fault)
		if rule == invalidPatch && !manifest.Has(p.Value, fault.Path) {
			fault.Path = manifest.Present(p.Value, fault.Path)
		}
		p.adviseWebhook(p.explainValue(rule, fault), fault)
	}
}

var (
	fieldInText   = regexp.MustCompile(`\bspec(\.[A-Za-z]+)+`)
	templateFrame = regexp.MustCompile(`template: [^:]*:(\d+:)+ (executing "[^"]*" )?`)
)

// inAuthorsWords rewrites upstream's text for the author's API version, and without Go's names for templates.
func (p *pass) inAuthorsWords(fault admission.Fault) string {
	detail := templateFrame.ReplaceAllString(fault.Detail, "")
	if fault.Value == "v" { // the webhook has put a v before nothing
		return "must be set to a Kubernetes version, such as v1.34.1"
	}
	if strings.Contains(detail, "strconv.Parse") {
		return "must be a whole number, in quotes"
	}
	if strings.HasSuffix(detail, "must be a valid semantic version") {
		return "must be a full version, such as v1.34.1"
	}
	return fieldInText.ReplaceAllStringFunc(detail, func(name string) string { return p.view.Path(manifest.P(name)).String() })
}

func (p *pass) adviseWebhook(i *issue, fault admission.Fault) {
	written := manifest.String(p.Value, fault.Path)
	switch {
	case i.rule == invalidReference:
		i.yields = true // to the check of the reference, which has a fix
	case i.rule == patchSelector:
		p.adviseSelector(i)
	case i.rule == invalidPatch && fault.Path.Last() == "variable":
		p.adviseVariableSource(i, written)
	case i.rule == clusterNameMismatch:
		inner, outer := manifest.P("spec.template.spec.clusterName"), manifest.P("spec.clusterName")
		name := manifest.String(p.Value, outer)
		i.at, i.message = p.value(inner), fmt.Sprintf("the Machines' clusterName %q differs from spec.clusterName %q", manifest.String(p.Value, inner), name)
		i.about(outer).relate(p.value(outer), "spec.clusterName").changeTo(name)
	case strings.Contains(fault.Detail, "either an int or a percentage") && manifest.IsIndex(written):
		i.message = fmt.Sprintf("%s %q is a string without %%; write a number, or a percentage", label(fault.Path), written)
		i.fix(safe, "Remove the quotes", []text.Edit{{Span: p.Locate(fault.Path).Node.Span, Text: written}})
	case fault.Type == field.ErrorTypeForbidden && p.Is("MachinePool") && fault.Path.Last() == "taints":
		i.message = "a MachinePool shares the Machine's spec, but refuses taints; set them in its bootstrap config or its provider's pool"
		i.remove(unsafe, fault.Path)
	}
}

// isMistyped reports whether a class's reference has an error of its own in its apiVersion or its kind.
func (p *pass) isMistyped(slot *model.Slot) bool {
	if slot.APIVersion == "" || !strings.HasSuffix(slot.Kind, "Template") {
		return true
	}
	i := p.checkReference(slot.Ref)
	return i != nil && i.severity == finding.Error
}

// adviseSelector says which part of a selector keeps it from matching.
func (p *pass) adviseSelector(i *issue) {
	const selectorDepth = 6
	class, selector := p.class(), i.at.path[:selectorDepth]
	i.about(selector).yields = true
	for _, holder := range model.WorkerHolders {
		name, workers := manifest.String(p.Value, i.at.path), class.WorkerNames(holder)
		if i.at.path.Under(selector.Child("matchResources", string(holder)+"Class", "names", "*")) && !strings.Contains(name, "*") && !slices.Contains(workers, name) {
			i.message = fmt.Sprintf("this ClusterClass has no %s class %q", holder.Kind(), name)
			i.suggest(name, workers)
			return
		}
	}
	var kinds []string
	kind, apiVersion := manifest.String(p.Value, selector.Child("kind")), manifest.String(p.Value, selector.Child("apiVersion"))
	for _, slot := range class.Slots {
		if !slot.SelectedBy(manifest.Map(p.Value, selector.Child("matchResources"))) || slices.Contains(kinds, slot.Kind) {
			continue
		}
		if kinds = append(kinds, slot.Kind); slot.Kind == kind && slot.APIVersion != apiVersion {
			i.at, i.message = p.value(selector.Child("apiVersion")), fmt.Sprintf("the selector matches nothing: the class refers to %s as %s", kind, slot.APIVersion)
			i.relate(p.key(slot.Path), "the reference").changeTo(slot.APIVersion)
			return
		}
	}
	if kinds != nil && !slices.Contains(kinds, kind) {
		i.at, i.message = p.value(selector.Child("kind")), fmt.Sprintf("the selector matches nothing: matchResources takes %s, not %q", text.List(kinds, 4), kind)
		for _, offered := range kinds {
			i.changeTo(offered)
		}
	}
}

func (p *pass) explainWorkerClass(path manifest.Path) {
	class, name, holder, other := p.class(), manifest.String(p.Value, path), model.DeploymentHolder, model.PoolHolder
	if slices.Contains(path, other.List().Last()) {
		holder, other = other, holder
	}
	workers := class.WorkerNames(holder)
	if slices.ContainsFunc(workers, func(worker string) bool { return placeholder.MayEqual(worker, name) }) {
		return
	}
	i := p.errorf(unknownWorkerClass, p.value(path), "ClusterClass %q has no %s class %q", class.Object.Name, holder.Kind(), name).
		relate(keyOf(class.Object, manifest.P("spec").Child(holder.List()...)), "its %s classes", holder.Kind())
	if slices.Contains(class.WorkerNames(other), name) {
		i.adding("; that is a %s class", other.Kind())
	} else if i.suggest(name, workers) == "" && workers != nil {
		i.adding("; it has %s", text.List(workers, 5))
	}
}

func (p *pass) explainClassVersion(path manifest.Path) {
	class, list := p.class().Object, manifest.P("spec.kubernetesVersions")
	if manifest.HoldsUnknown(manifest.List(class.Value, list)) {
		return
	}
	var versions []string
	for _, version := range manifest.List(class.Value, list) {
		versions = append(versions, manifest.String(version, nil))
	}
	p.errorf("invalid-version", p.value(path), "ClusterClass %q allows the versions %s, not %q", class.Name, text.List(versions, 6), manifest.String(p.Value, path)).
		relate(keyOf(class, list), "the versions that it allows")
}
