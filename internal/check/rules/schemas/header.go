package schemas

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/capi-ls/capi-ls/internal/check/finding"
	"github.com/capi-ls/capi-ls/internal/check/rule"
	"github.com/capi-ls/capi-ls/internal/check/subject"
	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/deploy/origin"
	"github.com/capi-ls/capi-ls/internal/input/classify"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/yamledit"
)

var missingField = &rule.Rule{
	ID:       "missing-field",
	Severity: finding.Error,
	Text:     eachSlip(explainKey),
	Build:    eachPrintedSlip(explainKey),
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

// explainKey words an object of Cluster API's whose apiVersion key is misspelled or absent.
func explainKey(r *rule.Reporter, s slip) {
	switch s.Key {
	case "apiVersion", "kind":
	case "":
		r.Report(s.at, "this %s has no apiVersion", s.Object.Kind).As(finding.Warning) // it may be another tool's input
	default:
		r.Report(s.at, "this %s has no apiVersion; did you mean that by %+q?", s.Object.Kind, s.Key).
			Fix(rule.Safe, `Change to "apiVersion"`, s.respell("apiVersion"))
	}
}

var unknownKind = &rule.Rule{
	ID:       "unknown-kind",
	Severity: finding.Error,
	Text:     eachSlip(explainGroup),
	Build:    eachPrintedSlip(explainGroup),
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

// explainGroup words an object of Cluster API's whose group is misspelled or absent, or a deployer's with a slip in its type.
func explainGroup(r *rule.Reporter, s slip) {
	if s.Key == "kind" && s.Object.Kind == "" {
		r.Report(s.at, "this object of %s has no kind; did you mean %q?", s.Object.Group(), s.Kind).As(finding.Warning)
	} else if s.Key == "kind" {
		r.Report(s.at, "%s has no kind %q; did you mean %q?", s.Object.Group(), s.Object.Kind, s.Kind).As(finding.Warning).
			Fix(rule.Unsafe, fmt.Sprintf("Change to %q", s.Kind), s.respell(s.Kind))
	}
	if s.Key != "apiVersion" {
		return
	}
	written, group := s.Object.APIVersion, cmp.Or(s.Group, model.GroupOf(s.Object.Kind))
	i := r.Report(s.at, "apiVersion %+q has no group, and a %s needs one", written, s.Object.Kind)
	if classify.IsClusterAPIGroup(s.Group) {
		i.Rewording("%+q is not a group of Cluster API", s.Object.Group())
	} else if s.Group != "" {
		i.Rewording("%+q is not the group of a %s", s.Object.Group(), s.Object.Kind)
	}
	// Another project may have a group that is this close, or a Cluster or a Machine of its own.
	if kind := s.Object.Kind; s.Group != "" || !model.IsUpstream(group, kind) || kind == "Cluster" || kind == "Machine" {
		i.As(finding.Warning)
	}
	if version := strings.TrimSpace(s.Object.Version()); version != "" {
		meant := group + "/" + version
		i.Adding("; did you mean %q?", meant).Fix(rule.Unsafe, fmt.Sprintf("Change to %q", meant), s.respell(meant))
	}
}

// slip is a mistake in a header, as it is written in a file or as a build prints it.
type slip struct {
	classify.Slip
	at      rule.Place
	respell func(meant string) rule.Edit
}

func eachSlip(explain func(*rule.Reporter, slip)) func(*rule.TextPass) {
	return func(p *rule.TextPass) {
		if p.Unit.Templating != "" {
			return
		}
		for _, s := range p.File.Content.Slips {
			explain(p.Reporter, slip{s, rule.InText(p.File, s.Span()), func(meant string) rule.Edit {
				if s.Key == "apiVersion" || s.Key == "kind" {
					return rule.EditText(p.File, yamledit.Replace(s.Object, manifest.Path{s.Key}, meant)...)
				}
				return rule.EditText(p.File, yamledit.Rename(s.Object, manifest.Path{s.Key}, meant)...)
			}})
		}
	}
}

func eachPrintedSlip(explain func(*rule.Reporter, slip)) func(*rule.BuildPass) {
	return func(p *rule.BuildPass) {
		if p.Kind == origin.Slipped {
			explain(p.Reporter, slip{p.Slip, rule.InText(p.At.File, p.Span()), p.Respell})
		}
	}
}
