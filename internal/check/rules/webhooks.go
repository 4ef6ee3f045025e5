package rules

import (
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/capi-ls/capi-ls/internal/cluster/admission"
	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/syntax/gotemplate"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// topicsByField groups the webhooks' faults by the field that they are about. The first row with a key of the path wins.
var topicsByField = []struct {
	topic topic
	keys  []string
}{
	{aboutHealthCheck, []string{"healthCheck", "checks", "triggerIf"}},
	{aboutKubeadmConfig, []string{"kubeadmConfigSpec"}},
	{aboutRollout, []string{"rollout", "remediation"}},
	{aboutNaming, []string{"naming", "machineNaming"}},
	{aboutTaints, []string{"taints"}},
	{aboutSelector, []string{"selector", "clusterSelector", "namespaceSelector"}},
	{aboutVersion, []string{"version", "kubernetesVersions"}},
	{aboutNetwork, []string{"clusterNetwork", "address", "gateway", "prefix"}},
	{aboutReplicas, []string{"replicas"}},
	{aboutReference, []string{"templateRef", "infrastructureRef", "configRef", "classRef", "poolRef"}},
	{aboutMetadata, []string{"metadata"}},
}

var topicsByCode = map[admission.Code]topic{
	admission.FeatureDisabled:     featureDisabled,
	admission.VariableUndeclared:  undeclaredVariable,
	admission.VariableRequired:    missingVariable,
	admission.UnknownWorkerClass:  unknownWorkerClass,
	admission.VersionNotInClass:   versionNotInClass,
	admission.ClusterNamesDiffer:  clusterNamesDiffer,
	admission.LabelsMissSelector:  aboutSelector,
	admission.SelectsOtherCluster: aboutSelector,
}

var (
	variablesPath           = manifest.P("spec.variables")
	patchesPath             = manifest.P("spec.patches")
	clusterNamePath         = manifest.P("spec.clusterName")
	machinesClusterNamePath = manifest.P("spec.template.spec.clusterName")
)

func (f *facts) webhookTopic(fault admission.Fault) topic {
	inVariables := model.VariableEntry(fault.Path) != nil || fault.Hub.Matches(model.TopologyPath.Child("variables"))
	switch byCode := topicsByCode[fault.Code]; {
	case byCode != noTopic:
		return byCode
	case f.object.Is("ClusterClass") && (fault.Path.Under(variablesPath) || fault.Path.Under(patchesPath)):
		return f.classTopic(fault)
	case f.object.Is("Cluster") && inVariables:
		return aboutVariableValue
	case strings.HasPrefix(f.object.Kind, "KubeadmConfig") && !slices.Contains(fault.Hub, "metadata"):
		return aboutKubeadmConfig
	}
	for _, row := range topicsByField {
		if slices.ContainsFunc(row.keys, func(key string) bool { return slices.Contains(fault.Hub, key) }) {
			return row.topic
		}
	}
	return aboutOtherFields
}

// classTopic sorts a fault in the variables or the patches of a class.
func (f *facts) classTopic(fault admission.Fault) topic {
	class := f.class()
	inVariables, inSelector := fault.Path.Under(variablesPath), fault.Code == admission.SelectorMatchesNothing
	inSource := fault.Path.Last() == "variable" && f.has(fault.Path)
	switch {
	case class.MayExplain(fault):
		return noTopic
	case inVariables:
		return aboutVariableSchema
	case inSelector && slices.ContainsFunc(class.Slots, f.isMistyped): // mending the reference may mend the selector
		return noTopic
	case inSelector:
		return aboutPatchSelector
	case inSource:
		return f.variableSourceTopic(f.stringAt(fault.Path))
	}
	return aboutPatch
}

func explainWebhook(p *pass, r refusal) { reportWebhook(p, r.Fault) }

// reportWebhook reports a webhook's fault in upstream's own words, unless those are known to mislead.
func reportWebhook(p *pass, fault admission.Fault) *Issue {
	switch {
	case fault.Value == "v": // the webhook has put a v before nothing
		fault.Text = "must be set to a Kubernetes version, such as v1.34.1"
	case fault.Code == admission.NotAnInteger:
		fault.Text = "must be a whole number, in quotes"
	case fault.Code == admission.NotAVersion:
		fault.Text = "must be a full version, such as v1.34.1"
	}
	i := reportValue(p, fault)
	written := p.stringAt(fault.Path)
	if number, err := strconv.ParseInt(written, 10, 64); err == nil && number >= 0 && fault.Code == admission.NotIntOrPercent {
		i.rewording("%s %q is a string without %%; write a number, or a percentage", label(fault.Path), written).
			fix(safe, "Remove the quotes", setInline(p.object, fault.Path, number))
	}
	return i
}

// explainRefusedReference gives way to the check of the reference itself, which has a fix.
func explainRefusedReference(p *pass, r refusal) { reportWebhook(p, r.Fault).Suppressible = true }

func explainPatch(p *pass, r refusal) {
	if !p.has(r.Path) {
		r.Path = manifest.Present(p.object.Value, r.Path)
	}
	i := reportWebhook(p, r.Fault)
	switch {
	case r.Path.Last() == "variable":
		i.about(r.Path.Parent().Parent())
	case r.Code == admission.TemplateSyntax:
		if span, isBroken := gotemplate.ParseErrorSpan(p.stringAt(r.Path)); isBroken && strings.Contains(p.stringAt(r.Path), "\n") {
			i.At.Inside = &span
			i.rewording("the Go template does not parse: %s", r.Args[0])
		}
	}
}

func explainTaints(p *pass, r refusal) {
	i := reportWebhook(p, r.Fault)
	if r.Type == field.ErrorTypeForbidden && p.object.Is("MachinePool") && r.Path.Last() == "taints" {
		i.rewording("a MachinePool shares the Machine's spec, but refuses taints; set them in its bootstrap config or its provider's pool").
			offerRemoval(unsafe, r.Path)
	}
}

func explainClusterNames(p *pass, _ refusal) {
	name, inner := p.stringAt(clusterNamePath), p.stringAt(machinesClusterNamePath)
	p.report(p.at(machinesClusterNamePath), "the Machines' clusterName %q differs from spec.clusterName %q", inner, name).
		about(clusterNamePath).relate(p.at(clusterNamePath), "spec.clusterName").offerValue(name)
}

func explainWorkerClass(p *pass, r refusal) {
	class, name, part, other := p.class(), p.stringAt(r.Path), model.DeploymentPart, model.PoolPart
	if slices.Contains(r.Path, other.List().Last()) {
		part, other = other, part
	}
	workers := class.WorkerNames(part)
	if slices.ContainsFunc(workers, func(worker string) bool { return placeholder.MayEqual(worker, name) }) {
		return
	}
	i := p.report(p.at(r.Path), "ClusterClass %q has no %s class %q", class.Object.Name, part.Kind(), name).
		relate(keyOf(class.Object, manifest.P("spec").Child(part.List()...)), "its %s classes", part.Kind())
	if slices.Contains(class.WorkerNames(other), name) {
		i.adding("; that is a %s class", other.Kind())
	} else if i.suggest(name, workers) == "" && workers != nil {
		i.adding("; it has %s", text.List(workers, 5))
	}
}

func explainClassVersion(p *pass, r refusal) {
	class, list := p.class().Object, manifest.P("spec.kubernetesVersions")
	if manifest.HoldsUnknown(manifest.List(class.Value, list)) {
		return
	}
	var versions []string
	for _, version := range manifest.List(class.Value, list) {
		versions = append(versions, manifest.String(version, nil))
	}
	p.report(p.at(r.Path), "ClusterClass %q allows the versions %s, not %q", class.Name, text.List(versions, 6), p.stringAt(r.Path)).
		relate(keyOf(class, list), "the versions that it allows")
}

// explainPatchSelector says which part of a selector keeps it from matching.
func explainPatchSelector(p *pass, r refusal) {
	selector := r.Path[:len(manifest.P("spec.patches.*.definitions.*.selector"))]
	i := reportWebhook(p, r.Fault).about(selector)
	i.Suppressible = true
	for _, part := range model.WorkerParts {
		name, workers := p.stringAt(r.Path), p.class().WorkerNames(part)
		isName := r.Path.Under(selector.Child("matchResources", string(part)+"Class", "names", "*"))
		if isName && !strings.Contains(name, "*") && !slices.Contains(workers, name) {
			i.rewording("this ClusterClass has no %s class %q", part.Kind(), name).suggest(name, workers)
			return
		}
	}
	adviseSelectedType(p, i, selector)
}

func adviseSelectedType(p *pass, i *Issue, selector manifest.Path) {
	var kinds []string
	kind, apiVersion := p.stringAt(selector.Child("kind")), p.stringAt(selector.Child("apiVersion"))
	for _, slot := range p.class().Slots {
		if !slot.SelectedBy(manifest.Map(p.object.Value, selector.Child("matchResources"))) || slices.Contains(kinds, slot.Kind) {
			continue
		}
		kinds = append(kinds, slot.Kind)
		if slot.Kind == kind && slot.APIVersion != apiVersion {
			i.At = p.at(selector.Child("apiVersion"))
			i.rewording("the selector matches nothing: the class refers to %s as %s", kind, slot.APIVersion).
				relate(p.atKey(slot.Path), "the reference").offerValue(slot.APIVersion)
			return
		}
	}
	if kinds != nil && !slices.Contains(kinds, kind) {
		i.At = p.at(selector.Child("kind"))
		i.rewording("the selector matches nothing: matchResources takes %s, not %q", text.List(kinds, 4), kind)
		for _, offered := range kinds {
			i.offerValue(offered)
		}
	}
}
