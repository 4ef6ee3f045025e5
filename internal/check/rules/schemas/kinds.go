package schemas

import (
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/check/analysis"
	"github.com/capi-ls/capi-ls/internal/check/finding"
	"github.com/capi-ls/capi-ls/internal/check/rule"
	"github.com/capi-ls/capi-ls/internal/check/subject"
	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/cluster/release"
	"github.com/capi-ls/capi-ls/internal/input/config"
	"github.com/capi-ls/capi-ls/internal/input/schema"
	"github.com/capi-ls/capi-ls/internal/provider/builtin"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

func checkOwnKind(p *rule.Pass) { explainKind(p, subject.OwnType(p)) }

var unservedVersion = &rule.Rule{
	ID:       "unserved-version",
	Severity: finding.Error,
	Objects:  []rule.Check{checkOwnVersion, checkDropped, subject.EachReference(subject.UnservedType, explainReferencedVersion)},
	Doc: rule.Doc{
		Summary: "The kind's CRD does not serve this `apiVersion`.",
		Details: "The API server has no such resource.",
		Example: `
-apiVersion: bootstrap.cluster.x-k8s.io/v1alpha4
+apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
 kind: KubeadmConfig
 metadata: {name: edge}
 spec: {format: cloud-config}
`,
	},
}

func checkOwnVersion(p *rule.Pass) { explainVersion(p, subject.OwnType(p)) }

func explainKind(p *rule.Pass, t subject.TypeProblem) {
	at := p.At(t.Path.Child("kind"))
	switch t.Fault {
	case subject.NoSuchKind:
		p.Report(at, "%s has no kind %q", t.Group, t.Kind).Suggest(t.Kind, t.Siblings)
	case subject.NearAnotherKind:
		p.Report(at, "no known CRD defines %q", t.Kind).As(finding.Warning).Suggest(t.Kind, t.Siblings)
	case subject.InAnotherGroup:
		i := p.Report(p.At(subject.GroupPath(p, t.Path)), "%s belongs to the group %s, not %q", t.Kind, t.Known.Group, t.Group)
		if i.At.Path.Last() == "apiGroup" {
			i.OfferValue(t.Known.Group)
			return
		}
		same := slices.IndexFunc(t.Known.Versions, func(served *schema.Version) bool { return served.Name == t.Version })
		i.OfferValue(t.Known.Versions[max(same, 0)].APIVersion())
	}
}

func explainVersion(p *rule.Pass, t subject.TypeProblem) {
	if t.Fault != subject.VersionNotServed && t.Fault != subject.VersionOfOtherRelease {
		return
	}
	var served []string
	for _, version := range t.Known.Versions {
		served = append(served, version.Name)
	}
	nearest := t.Known.Versions[0]
	if t.Version < model.V1Beta2 { // the oldest version is then the nearest in shape
		nearest = t.Known.Versions[len(served)-1]
	}
	i := p.Report(p.At(subject.GroupPath(p, t.Path)), "%s is not served in version %q, only in %s%s", t.Kind, t.Version,
		strings.Join(served, " and "), subject.ByOwnCRD(t.Known))
	if t.Fault == subject.VersionOfOtherRelease {
		subject.NoteAssumption(i, t.Known)
	}
	i.OfferValue(nearest.APIVersion())
}

// isDropped reports whether an object is in Cluster API's v1beta1, on a release that is to be without it. That release's own CRDs
// have the last word, where they are at hand.
func isDropped(p *rule.Pass) bool {
	version := p.Schema(p.Object)
	return version != nil && version.Name == model.V1Beta1 && version.Kind.IsBuiltin() && p.Target().Release.DropsV1Beta1()
}

func checkDropped(p *rule.Pass) {
	if isDropped(p) {
		adviseMigration(p, p.Report(p.At(subject.APIVersionPath),
			"%s must move to v1beta2 before Cluster API %s, which is due to stop serving v1beta1", p.Object.Kind, release.WithoutV1Beta1))
	}
}

// isReplaced reports whether the object's kind is due to be gone in the release that is checked against.
func isReplaced(p *rule.Pass, replaced *builtin.Replaced) bool {
	return replaced != nil && strings.HasPrefix(p.Object.Kind, replaced.Kinds) && p.Target().Release.Reaches(config.Release(replaced.InMinor))
}

func adviseMigration(p *rule.Pass, i *rule.Issue) {
	if i.Migratable = !p.Object.Unit.IsRelease(); i.Migratable {
		i.Adding("; `capi-ls migrate` moves this file to v1beta2")
	} else {
		i.Adding("; `capi-ls migrate` lists the lines of the chart to change by hand")
	}
}

func checkHasKind(p *rule.Pass) {
	if p.Object.Kind != "" || placeholder.IsUnknown(p.Object.APIVersion) {
		return
	}
	for _, key := range manifest.Keys(p.Object.Value) {
		if key != "kind" && text.Nearest(key, subject.KindPath) != "" {
			p.Report(p.AtKey(manifest.Path{key}), "the object has no kind; did you mean %q for %q?", "kind", key).
				Fix(rule.Unsafe, `Change to "kind"`, rule.Rename(p.Object, manifest.Path{key}, "kind"))
			return
		}
	}
	p.Report(p.AtKey(subject.APIVersionPath), "the object has no kind")
}

var deprecatedVersion = &rule.Rule{
	ID:          "deprecated-version",
	Severity:    finding.Info,
	OncePerFile: true,
	Objects:     []rule.Check{checkDeprecation},
	Doc: rule.Doc{
		Summary: "The `apiVersion` is served, but deprecated.",
		Details: "The API server accepts it with a warning. Cluster API is due to stop serving v1beta1 in v1.16; `capi-ls " +
			"migrate` moves\n" +
			"files to v1beta2.",
		Example: `
-apiVersion: bootstrap.cluster.x-k8s.io/v1beta1
+apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
 kind: KubeadmConfig
 metadata: {name: edge}
 spec: {format: cloud-config}
`,
	},
}

func checkDeprecation(p *rule.Pass) {
	version, at := p.Schema(p.Object), p.At(subject.APIVersionPath)
	switch replaced := builtin.Of(p.Object.Kind).Replaced; {
	case version == nil || version.Err() != nil || !version.Deprecated || isDropped(p):
	case version.Name == model.V1Beta1 && version.Kind.IsBuiltin():
		adviseMigration(p, p.Report(at, "Cluster API's v1beta1 is deprecated, and is due to stop being served in v1.16"))
	case isReplaced(p, replaced):
		p.Report(at, "%s is due to be removed in Cluster API %s; move to %s", p.Object.Kind, config.Release(replaced.InMinor),
			replaced.By+strings.TrimPrefix(p.Object.Kind, replaced.Kinds))
	case version.Kind.Versions[0].Deprecated:
		p.Report(at, "the provider has deprecated this kind in every version; its release notes say what replaces it")
	default:
		p.Report(at, "%s is deprecated; the newest version is %s", p.Object.APIVersion, version.Kind.Versions[0].Name)
	}
}

var noSchema = &rule.Rule{
	ID:          "no-schema",
	Severity:    finding.Info,
	NamesGap:    true,
	OncePerFile: true,
	Objects:     []rule.Check{checkHasSchema},
	Doc: rule.Doc{
		Summary: "A provider's object was not checked, since its CRD is not known.",
		Details: "A cluster with the provider installed does check it. Get the CRDs with `capi-ls init --fetch`, pass `--crds`, or keep\n" +
			"them in the workspace.",
		Example: `
 apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
-kind: ElsewhereMachine
+kind: ToyMachine
 metadata: {name: edge}
 spec: {size: small}
`,
	},
}

func checkHasSchema(p *rule.Pass) {
	o := p.Object
	if p.Schema(o) == nil && o.Kind != "" && !placeholder.IsUnknown(o.APIVersion+o.Kind) && subject.OwnType(p).Fault == subject.MayBeServed {
		i := p.Report(p.At(subject.KindPath), "%s was not checked, since its CRD is not known; %s", o.Kind, analysis.CRDRemedy(o.Kind))
		i.Provider = builtin.ProviderOf(o.Kind)
	}
}

func explainReferencedKind(p *rule.Pass, ref subject.Reference) {
	for _, i := range p.Collect(func() { explainKind(p, ref.Named) }) {
		if !p.Object.Is("ClusterClass") { // any other object is accepted, and then waits
			i.As(finding.Warning)
		}
	}
}

func explainReferencedVersion(p *rule.Pass, ref subject.Reference) { explainVersion(p, ref.Named) }
