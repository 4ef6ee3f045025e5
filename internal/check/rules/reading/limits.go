package reading

import (
	"github.com/capi-ls/capi-ls/internal/check/finding"
	"github.com/capi-ls/capi-ls/internal/check/rule"
	"github.com/capi-ls/capi-ls/internal/check/subject"
	"github.com/capi-ls/capi-ls/internal/cluster/topology"
)

func explainStoppedTemplate(p subject.TrialPass, event topology.Event) {
	i := subject.ReportEvent(p, event, "the template of patch %q was stopped, and its result is not checked: %s", event.Patch.Name,
		event.Detail)
	p.Trial.RelateInputs(i.As(finding.Warning), event.Object, subject.EventSource(event))
}

func explainObjectLimit(p *rule.Pass, r subject.Refusal) {
	p.Report(p.At(r.Path), "the %s was not checked: %s", p.Object.Kind, r.Text)
}
