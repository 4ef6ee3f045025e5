package subject

import (
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/base/ledger"
	"github.com/capi-ls/capi-ls/internal/check/analysis"
	"github.com/capi-ls/capi-ls/internal/check/finding"
	"github.com/capi-ls/capi-ls/internal/check/rule"
	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/cluster/topology"
	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/shape"
)

// Trial is the generation of one Cluster, real or made up, whose failures are traced to where they were written.
type Trial struct {
	*topology.Result
	Class *analysis.Class
	// Cluster is nil for a made-up one, and Setting then says which variables it sets.
	Cluster *build.Object
	Setting string
	// faults holds the reasons for which each generated object is refused.
	faults map[*topology.Object][]GeneratedFault
	// Objections holds what rule packs and policies have against each.
	Objections map[*topology.Object][]Objection
	// admitted holds the cluster's answer to each.
	admitted map[*topology.Object]analysis.Admission
	// accounts has one for each generated object.
	accounts []ledger.Account
	// FirstStep numbers the trial's first event. Its other events and then its objects follow.
	FirstStep int
}

// TrialPass is one rule's look at one trial.
type TrialPass struct {
	*rule.Pass
	Trial *Trial
}

// TrialsOf returns the trials of a Cluster or a class.
var TrialsOf = rule.Once(runTrials)

// runTrials simulates a Cluster, or tries a class on made-up ones.
func runTrials(p *rule.Pass) (trials []*Trial) {
	if p.Object.Is("ClusterClass") {
		for _, probe := range p.Probes(p.OwnClass()) {
			trials = append(trials, &Trial{Result: probe.Result, Class: p.OwnClass(), Setting: probe.Setting})
		}
	}
	// Something that was not built may give the Cluster the very values that it lacks here.
	if simulation := p.Simulation(); simulation != nil && simulation.Result != nil && p.Object.IsWholeAt(manifest.P("spec")) {
		trials = append(trials, &Trial{Result: simulation.Result, Class: simulation.Class, Cluster: p.Object})
	}
	step := 1
	for _, t := range trials {
		t.FirstStep = step
		step += len(t.Events) + len(t.Objects)
		admitGenerated(p, t)
	}
	return trials
}

// EachEvent makes a check that words what happened, of one kind, while the patches were applied.
func EachEvent(kind topology.EventKind, explain func(TrialPass, topology.Event)) rule.Check {
	return func(p *rule.Pass) {
		for _, t := range TrialsOf(p) {
			for n, event := range t.Events {
				if event.Kind != kind {
					continue
				}
				for _, i := range p.Collect(func() { explain(TrialPass{p, t}, event) }) {
					t.Complete(i.About(eventScope(event)), n, kind != topology.PastLimit)
				}
			}
		}
	}
}

// EachGenerated makes a check that looks at each object that a trial generates.
func EachGenerated(look func(TrialPass, *topology.Object)) rule.Check {
	return func(p *rule.Pass) {
		for _, t := range TrialsOf(p) {
			for n, object := range t.Objects {
				for _, i := range p.Collect(func() { look(TrialPass{p, t}, object) }) {
					t.Complete(i, len(t.Events)+n, true)
				}
			}
		}
	}
}

// Complete marks an issue as the trial's. What a made-up Cluster shows is only a warning, since no real one may be like it.
func (t *Trial) Complete(i *rule.Issue, step int, dependsOnValues bool) {
	i.Suppressible, i.Cluster, i.Step = true, t.Cluster, t.FirstStep+step
	if t.Cluster != nil {
		return
	}
	i.As(finding.Warning)
	if dependsOnValues && i.At.Object == t.Class.Object && i.Scope.Under(PatchesPath) && len(t.Class.Variables) > 0 {
		i.Adding(" (for a Cluster with %s)", t.Setting)
	}
}

// InputsAt returns the paths that a class's template or valueFrom.variable reads.
func (t *Trial) InputsAt(source manifest.Path) (inputs []manifest.Path) {
	written := manifest.String(t.Class.Object.Value, source)
	switch source.Last() {
	case "variable":
		return []manifest.Path{model.ParseVariablePath(written)}
	case "template", "enabledIf":
		if template := t.Class.Programs.Compiled(written); template != nil {
			for _, r := range template.Reads {
				path := r.Path
				if item := slices.Index(path, shape.Element); item >= 0 { // which item it reads is not known, so its list stands for it
					path = path[:item]
				}
				if !slices.ContainsFunc(inputs, path.Equal) {
					inputs = append(inputs, path)
				}
			}
		}
	}
	return inputs
}

// MostInputsShown bounds the values in a message, and the places that it points at.
const MostInputsShown = 3

// ShowInputs points at where a real Cluster sets what an expression of the class reads. For a made-up one it gives the values instead.
func (t *Trial) ShowInputs(i *rule.Issue, object *topology.Object, source manifest.Path) {
	if t.Cluster != nil {
		t.RelateInputs(i, object, source)
		return
	}
	var values []string
	inputs := t.InputsAt(source)
	for _, input := range inputs[:min(len(inputs), MostInputsShown)] {
		if len(input) > 0 && input[0] != model.Builtin {
			values = append(values, input.String()+" "+t.stateOf(object, input))
		}
	}
	if values != nil {
		i.Adding("; here %s", strings.Join(values, ", "))
	}
}

// RelateInputs is showInputs for an issue that a made-up Cluster's values do not help to explain.
func (t *Trial) RelateInputs(i *rule.Issue, object *topology.Object, source manifest.Path) {
	if t.Cluster == nil {
		return
	}
	inputs := t.InputsAt(source)
	for _, input := range inputs[:min(len(inputs), MostInputsShown)] {
		if history := t.Class.Blueprint.Release.BuiltinHistory(input); history != "" {
			i.Adding("; %s %s", input, history)
		} else if set := object.SourceOf(input); set != nil {
			i.Relate(t.InCluster(set), "%s %s in Cluster %q", rule.DataName(input), t.stateOf(object, input), t.Cluster.Name)
		}
	}
}

func (t *Trial) stateOf(object *topology.Object, input manifest.Path) string {
	if value, isSet := manifest.Get(object.Data(), input); isSet {
		return "is " + rule.Shown(value)
	}
	return "is not set"
}

// InCluster returns the place of a field of the trial's Cluster.
func (t *Trial) InCluster(path model.HubPath) rule.Place {
	return rule.ValueOf(t.Cluster, model.ViewOf(t.Cluster.Value).Path(path))
}

// InClass returns the place of a field of the trial's class.
func (t *Trial) InClass(path manifest.Path) rule.Place { return rule.ValueOf(t.Class.Object, path) }

// EventSource returns the expression of the class that an event comes from, and eventScope the operation or the enabledIf that holds it.
func EventSource(event topology.Event) manifest.Path {
	if event.Operation == nil {
		return event.Patch.Path.Child("enabledIf")
	}
	return event.Operation.ValuePath()
}

func eventScope(event topology.Event) manifest.Path {
	if event.Operation == nil {
		return EventSource(event)
	}
	return event.Operation.Path
}

// ReportEvent reports an event on the expression that it comes from.
func ReportEvent(p TrialPass, event topology.Event, format string, args ...any) *rule.Issue {
	return p.Report(p.Trial.InClass(EventSource(event)), format, args...)
}
