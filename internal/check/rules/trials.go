package rules

import (
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/base/ledger"
	"github.com/capi-ls/capi-ls/internal/check/analysis"
	"github.com/capi-ls/capi-ls/internal/check/finding"
	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/cluster/topology"
	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/shape"
)

// trial is the generation of one Cluster, real or made up, whose failures are traced to where they were written.
type trial struct {
	*topology.Result
	class *analysis.Class
	// cluster is nil for a made-up one, and setting then says which variables it sets.
	cluster *build.Object
	setting string
	// faults holds the reasons for which each generated object is refused.
	faults map[*topology.Object][]generatedFault
	// objections holds what rule packs and policies have against each, and undecided says why one of those could not be asked.
	objections map[*topology.Object][]objection
	undecided  *ledger.Outcome
	// firstStep numbers the trial's first event. Its other events and then its objects follow.
	firstStep int
}

// trialPass is one rule's look at one trial.
type trialPass struct {
	*pass
	trial *trial
}

// runTrials simulates a Cluster, or tries a class on made-up ones.
func (f *facts) runTrials() (trials []*trial) {
	if f.object.Is("ClusterClass") {
		for _, probe := range f.Probes(f.class()) {
			trials = append(trials, &trial{Result: probe.Result, class: f.class(), setting: probe.Setting})
		}
	}
	// Something that was not built may give the Cluster the very values that it lacks here.
	if simulation := f.simulation(); simulation != nil && simulation.Result != nil && f.object.IsWholeAt(manifest.P("spec")) {
		trials = append(trials, &trial{Result: simulation.Result, class: simulation.Class, cluster: f.object})
	}
	step := 1
	for _, t := range trials {
		t.firstStep = step
		step += len(t.Events) + len(t.Objects)
		f.admitGenerated(t)
	}
	return trials
}

// eachEvent makes a check that words what happened, of one kind, while the patches were applied.
func eachEvent(kind topology.EventKind, explain func(trialPass, topology.Event)) check {
	return func(p *pass) {
		for _, t := range p.trials() {
			for n, event := range t.Events {
				if event.Kind != kind {
					continue
				}
				for _, i := range p.collect(func() { explain(trialPass{p, t}, event) }) {
					t.complete(i.about(eventScope(event)), n, kind != topology.PastLimit)
				}
			}
		}
	}
}

// eachGenerated makes a check that looks at each object that a trial generates.
func eachGenerated(look func(trialPass, *topology.Object)) check {
	return func(p *pass) {
		for _, t := range p.trials() {
			for n, object := range t.Objects {
				for _, i := range p.collect(func() { look(trialPass{p, t}, object) }) {
					t.complete(i, len(t.Events)+n, true)
				}
			}
		}
	}
}

// complete marks an issue as the trial's. What a made-up Cluster shows is only a warning, since no real one may be like it.
func (t *trial) complete(i *Issue, step int, dependsOnValues bool) {
	i.Suppressible, i.Cluster, i.step = true, t.cluster, t.firstStep+step
	if t.cluster != nil {
		return
	}
	i.as(finding.Warning)
	if dependsOnValues && i.At.Object == t.class.Object && i.Scope.Under(patchesPath) && len(t.class.Variables) > 0 {
		i.adding(" (for a Cluster with %s)", t.setting)
	}
}

// inputsAt returns the paths that a class's template or valueFrom.variable reads.
func (t *trial) inputsAt(source manifest.Path) (inputs []manifest.Path) {
	written := manifest.String(t.class.Object.Value, source)
	switch source.Last() {
	case "variable":
		return []manifest.Path{model.ParseVariablePath(written)}
	case "template", "enabledIf":
		if template := t.class.Programs.Compiled(written); template != nil {
			for _, r := range template.Reads {
				if !slices.Contains(r.Path, shape.Element) && !slices.ContainsFunc(inputs, r.Path.Equal) {
					inputs = append(inputs, r.Path)
				}
			}
		}
	}
	return inputs
}

// mostInputsShown bounds the values in a message, and the places that it points at.
const mostInputsShown = 3

// showInputs points at where a real Cluster sets what an expression of the class reads. For a made-up one it gives the values instead.
func (t *trial) showInputs(i *Issue, object *topology.Object, source manifest.Path) {
	if t.cluster != nil {
		t.relateInputs(i, object, source)
		return
	}
	var values []string
	inputs := t.inputsAt(source)
	for _, input := range inputs[:min(len(inputs), mostInputsShown)] {
		if len(input) > 0 && input[0] != model.Builtin {
			values = append(values, input.String()+" "+t.stateOf(object, input))
		}
	}
	if values != nil {
		i.adding("; here %s", strings.Join(values, ", "))
	}
}

// relateInputs is showInputs for an issue that a made-up Cluster's values do not help to explain.
func (t *trial) relateInputs(i *Issue, object *topology.Object, source manifest.Path) {
	if t.cluster == nil {
		return
	}
	inputs := t.inputsAt(source)
	for _, input := range inputs[:min(len(inputs), mostInputsShown)] {
		if history := t.class.Blueprint.Release.BuiltinHistory(input); history != "" {
			i.adding("; %s %s", input, history)
		} else if set := object.SourceOf(input); set != nil {
			i.relate(t.inCluster(set), "%s %s in Cluster %q", dataName(input), t.stateOf(object, input), t.cluster.Name)
		}
	}
}

func (t *trial) stateOf(object *topology.Object, input manifest.Path) string {
	if value, isSet := manifest.Get(object.Data(), input); isSet {
		return "is " + shown(value)
	}
	return "is not set"
}

func (t *trial) inCluster(path model.HubPath) Place {
	return valueOf(t.cluster, model.ViewOf(t.cluster.Value).Path(path))
}

func (t *trial) inClass(path manifest.Path) Place { return valueOf(t.class.Object, path) }
