package schemas

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/capi-ls/capi-ls/internal/check/finding"
	"github.com/capi-ls/capi-ls/internal/check/rule"
	"github.com/capi-ls/capi-ls/internal/check/subject"
	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/yamledit"
)

var missingField = &rule.Rule{
	ID:       "missing-field",
	Severity: finding.Error,
	Text:     checkHeaderKeys,
	Objects:  []rule.Check{checkHasKind, subject.EachRefusal(subject.MissingFields, explainMissing)},
	Doc: rule.Doc{
		Summary: "A required field is absent or null.",
		Details: "The API server refuses the object. A template is validated as it is stored, so a patch cannot supply the field.",
		Example: `
 apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
 kind: ToyMachine
 metadata: {name: edge}
 spec:
   image: toy-linux
+  size: small
`,
	},
}

// checkHeaderKeys finds an object of Cluster API's whose apiVersion key is misspelled or absent.
func checkHeaderKeys(p *rule.TextPass) {
	for _, slip := range headerSlips(p) {
		at := rule.InText(p.File, slip.Span())
		switch slip.Key {
		case "apiVersion":
		case "":
			p.Report(at, "this %s has no apiVersion", slip.Object.Kind).As(finding.Warning) // it may be another tool's input
		default:
			p.Report(at, "this %s has no apiVersion; did you mean that by %+q?", slip.Object.Kind, slip.Key).
				Fix(rule.Safe, `Change to "apiVersion"`, rule.EditText(p.File,
					yamledit.Rename(slip.Object, manifest.Path{slip.Key}, "apiVersion")...))
		}
	}
}

var unknownKind = &rule.Rule{
	ID:       "unknown-kind",
	Severity: finding.Error,
	Text:     checkHeaderGroups,
	Objects:  []rule.Check{checkOwnKind, subject.EachReference(subject.UnservedType, explainReferencedKind)},
	Doc: rule.Doc{
		Summary: "An object or a reference names a kind that its API group does not have.",
		Details: "The API server has no such resource. A reference to one is accepted, and never resolves.",
		Example: `
 apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
-kind: KubeadmConfgi
+kind: KubeadmConfig
 metadata: {name: edge}
 spec: {format: cloud-config}
`,
	},
}

// checkHeaderGroups finds an object of Cluster API's whose group is misspelled or absent.
func checkHeaderGroups(p *rule.TextPass) {
	for _, slip := range headerSlips(p) {
		if slip.Key != "apiVersion" {
			continue
		}
		written, group := slip.Object.APIVersion, cmp.Or(slip.Group, model.GroupOf(slip.Object.Kind))
		i := p.Report(rule.InText(p.File, slip.Span()), "apiVersion %+q has no group, and a %s needs one", written, slip.Object.Kind)
		if slip.Group != "" {
			i.Rewording("%+q is not a group of Cluster API", slip.Object.Group())
		}
		// Another project may have a group that is this close, or a Cluster or a Machine of its own.
		if kind := slip.Object.Kind; slip.Group != "" || !model.IsUpstream(group, kind) || kind == "Cluster" || kind == "Machine" {
			i.As(finding.Warning)
		}
		if version := strings.TrimSpace(slip.Object.Version()); version != "" {
			meant := group + "/" + version
			i.Adding("; did you mean %q?", meant).
				Fix(rule.Unsafe, fmt.Sprintf("Change to %q", meant),
					rule.EditText(p.File, yamledit.Replace(slip.Object, subject.APIVersionPath, meant)...))
		}
	}
}

func headerSlips(p *rule.TextPass) []workspace.HeaderSlip {
	if p.Unit.Templating != "" {
		return nil
	}
	return p.File.HeaderSlips
}
