package admissions

import (
	"github.com/capi-ls/capi-ls/internal/check/finding"
	"github.com/capi-ls/capi-ls/internal/check/rule"
	"github.com/capi-ls/capi-ls/internal/check/subject"
)

var invalidNaming = &rule.Rule{
	ID:       "invalid-naming",
	Severity: finding.Error,
	Objects:  []rule.Check{subject.EachRefusal(subject.AboutNaming, subject.ExplainWebhook), rule.ForKind("Cluster", checkNaming)},
	Doc: rule.Doc{
		Summary: "A naming template does not render, or does not give a valid name.",
		Details: "The webhook refuses the object. These templates have no Sprig functions, and one for Machines must hold " +
			"`{{ .random }}`.\n" +
			"A class whose template gives two workers one name is accepted, and their Cluster does not reconcile. Without patches\n" +
			"it does, with one worker in place of two, which is a warning.",
		Example: `
 kind: ClusterClass
 spec:
   controlPlane:
     naming:
-      template: '{{ .cluster.nmae }}-{{ .random }}'
+      template: '{{ .cluster.name }}-{{ .random }}'
`,
	},
}

// checkNaming finds a naming template that fails for a Cluster. The class's webhook tries each only with sample names.
func checkNaming(p *rule.Pass) {
	s := p.Simulation()
	if s.Result == nil {
		return
	}
	if shared := s.SharedName; shared != nil {
		at := rule.ValueOf(s.Class.Object, s.Class.View.Path(shared.InClass))
		p.Report(at, "the naming template fails %s, so one overwrites the other", shared.Reason).As(finding.Warning).Cluster = p.Object
	}
	if !s.GeneratorFails {
		return
	}
	for _, failure := range s.NamingFailures {
		at := rule.ValueOf(s.Class.Object, s.Class.View.Path(failure.InClass))
		i := p.Report(at, "the naming template fails %s, so nothing is generated", failure.Reason)
		i.Cluster, i.IsAboutNewNames = p.Object, true
	}
}
