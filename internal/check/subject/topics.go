package subject

import (
	"slices"
	"strconv"
	"strings"

	"github.com/capi-ls/capi-ls/internal/check/rule"
	"github.com/capi-ls/capi-ls/internal/cluster/admission"
	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

// variableSourceTopic sorts the refusal of what a patch names in valueFrom.variable.
func variableSourceTopic(p *rule.Pass, written string) Topic {
	class, path := p.OwnClass(), model.ParseVariablePath(written)
	switch {
	case p.Target().Release.BuiltinHistory(path) != "":
		return PatchReadsRemovedBuiltin
	case strings.Contains(written, "{{") || path[0] == model.Builtin || class.Variable(path[0]) == nil:
		return PatchReadsUndeclared
	}
	return AboutPatch
}

// OperationAt returns the operation of the class that a path lies in.
func OperationAt(p *rule.Pass, path manifest.Path) *model.Operation {
	operations := p.OwnClass().Operations()
	return operations[slices.IndexFunc(operations, func(o *model.Operation) bool { return path.Under(o.Path) })]
}

// topicsByField groups the webhooks' faults by the field that they are about. The first row with a key of the path wins.
var topicsByField = []struct {
	topic Topic
	keys  []string
}{
	{AboutHealthCheck, []string{"healthCheck", "checks", "triggerIf"}},
	{AboutKubeadmConfig, []string{"kubeadmConfigSpec"}},
	{AboutRollout, []string{"rollout", "remediation"}},
	{AboutNaming, []string{"naming", "machineNaming"}},
	{AboutTaints, []string{"taints"}},
	{AboutSelector, []string{"selector", "clusterSelector", "namespaceSelector"}},
	{AboutVersion, []string{"version", "kubernetesVersions"}},
	{AboutNetwork, []string{"clusterNetwork", "address", "gateway", "prefix"}},
	{AboutReplicas, []string{"replicas"}},
	{AboutReference, []string{"templateRef", "infrastructureRef", "configRef", "classRef", "poolRef"}},
	{AboutMetadata, []string{"metadata"}},
}

var topicsByCode = map[admission.Code]Topic{
	admission.FeatureDisabled:     FeatureDisabled,
	admission.VariableUndeclared:  UndeclaredVariable,
	admission.VariableRequired:    MissingVariable,
	admission.UnknownWorkerClass:  UnknownWorkerClass,
	admission.VersionNotInClass:   VersionNotInClass,
	admission.ClusterNamesDiffer:  ClusterNamesDiffer,
	admission.LabelsMissSelector:  AboutSelector,
	admission.SelectsOtherCluster: AboutSelector,
}

// Fields that several rules look at.
var (
	VariablesPath           = manifest.P("spec.variables")
	PatchesPath             = manifest.P("spec.patches")
	ClusterNamePath         = manifest.P("spec.clusterName")
	MachinesClusterNamePath = manifest.P("spec.template.spec.clusterName")
)

func webhookTopic(p *rule.Pass, fault admission.Fault) Topic {
	inVariables := model.VariableEntry(fault.Path) != nil || fault.Hub.Matches(model.TopologyPath.Child("variables"))
	switch byCode := topicsByCode[fault.Code]; {
	case byCode != NoTopic:
		return byCode
	case p.Object.Is("ClusterClass") && (fault.Path.Under(VariablesPath) || fault.Path.Under(PatchesPath)):
		return classTopic(p, fault)
	case p.Object.Is("Cluster") && inVariables:
		return AboutVariableValue
	case strings.HasPrefix(p.Object.Kind, "KubeadmConfig") && !slices.Contains(fault.Hub, "metadata"):
		return AboutKubeadmConfig
	}
	for _, row := range topicsByField {
		if slices.ContainsFunc(row.keys, func(key string) bool { return slices.Contains(fault.Hub, key) }) {
			return row.topic
		}
	}
	return AboutOtherFields
}

// classTopic sorts a fault in the variables or the patches of a class.
func classTopic(p *rule.Pass, fault admission.Fault) Topic {
	class := p.OwnClass()
	inVariables, inSelector := fault.Path.Under(VariablesPath), fault.Code == admission.SelectorMatchesNothing
	inSource := fault.Path.Last() == "variable" && p.Has(fault.Path)
	switch {
	case class.MayExplain(fault):
		return NoTopic
	case inVariables:
		return AboutVariableSchema
	case inSelector && slices.ContainsFunc(class.Slots, func(slot *model.Slot) bool { return isMistyped(p, slot) }):
		// Mending the reference may mend the selector.
		return NoTopic
	case inSelector:
		return AboutPatchSelector
	case inSource:
		return variableSourceTopic(p, p.StringAt(fault.Path))
	}
	return AboutPatch
}

// ExplainWebhook is ReportWebhook for a rule that has nothing to add.
func ExplainWebhook(p *rule.Pass, r Refusal) { ReportWebhook(p, r.Fault) }

// ReportWebhook reports a webhook's fault in upstream's own words, unless those are known to mislead.
func ReportWebhook(p *rule.Pass, fault admission.Fault) *rule.Issue {
	switch {
	case fault.Value == "v": // the webhook has put a v before nothing
		fault.Text = "must be set to a Kubernetes version, such as v1.34.1"
	case fault.Code == admission.NotAnInteger:
		fault.Text = "must be a whole number, in quotes"
	case fault.Code == admission.NotAVersion:
		fault.Text = "must be a full version, such as v1.34.1"
	}
	i := ReportValue(p, fault)
	written := p.StringAt(fault.Path)
	if number, err := strconv.ParseInt(written, 10, 64); err == nil && number >= 0 && fault.Code == admission.NotIntOrPercent {
		i.Rewording("%s %q is a string without %%; write a number, or a percentage", rule.Label(fault.Path), written).
			Fix(rule.Safe, "Remove the quotes", rule.SetInline(p.Object, fault.Path, number))
	}
	return i
}
