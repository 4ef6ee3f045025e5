package analysis

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/base/ledger"
	"github.com/capi-ls/capi-ls/internal/cluster/admission"
	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/cluster/topology"
	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// Simulation is what becomes of one Cluster.
type Simulation struct {
	// Outcome says whether all objects could be generated. If not, Result holds those that could, or is nil.
	ledger.Outcome
	*topology.Result
	Admission Admission
	Class     *Class // nil if it is not known
	// GeneratorFails marks a Cluster that is refused because the topology controller would fail before any patch.
	GeneratorFails bool
}

// HasTopology reports whether an object is a Cluster that is made from a class.
func HasTopology(object *build.Object) bool {
	return object.Is("Cluster") && manifest.Has(object.Value, model.TopologyPath.InHub())
}

// Simulate admits a Cluster and generates its objects. They are too large to keep for a fleet, so each call makes them again.
func (a *Analysis) Simulate(cluster *build.Object) *Simulation { return a.SimulateChange(cluster, nil) }

// SimulateChange is Simulate for a Cluster whose objects exist already, and keep their names.
func (a *Analysis) SimulateChange(cluster *build.Object, existing *topology.Result) *Simulation {
	s := &Simulation{Admission: a.Admit(cluster), Class: a.ClassOf(cluster)}
	if s.Outcome = a.readiness(cluster, s); !s.IsChecked() {
		return s
	}
	var err error
	admitted := topology.ClusterOf(s.Admission.Result)
	admitted.Existing = existing
	s.Result, err = a.Target.Generate(s.Class.Blueprint, admitted)
	s.Outcome = a.generationOutcome(cluster, s, err)
	s.GeneratorFails = s.IsRefused()
	return s
}

func (a *Analysis) generationOutcome(cluster *build.Object, s *Simulation, err error) ledger.Outcome {
	var failure string
	switch {
	case errors.As(err, &admission.ClientError{}):
		return ledger.Fail(err)
	case err != nil:
		failure = admission.Plain(err)
	case s.NamingFailures != nil:
		failure = "a naming template fails " + s.NamingFailures[0].Reason
	case s.UnknownWorkers != nil:
		return ledger.Skip(ledger.PartlySimulated, fmt.Sprintf("the class of its worker %q is not known", s.UnknownWorkers[0]), giveValue)
	default:
		return ledger.Judged("the topology controller")
	}
	if a.excused[cluster.ID()] != nil && err != nil {
		return notSimulated("correct the ignored error", "with an error that is ignored, %s", failure)
	}
	if mayFailOnStandIns(cluster, s) {
		return notSimulated(giveValue, "with stand-ins for its placeholders, %s", failure)
	}
	return ledger.Refuse("%s", failure)
}

// mayFailOnStandIns reports whether what has made the generator fail holds a placeholder. Names read nothing but other names.
func mayFailOnStandIns(cluster *build.Object, s *Simulation) bool {
	if s.Result == nil {
		return manifest.HoldsUnknown(cluster.Value) || manifest.HoldsUnknown(s.Class.Object.Value)
	}
	view := model.ViewOf(cluster.Value)
	for _, failure := range s.NamingFailures {
		template := s.Class.View.String(failure.InClass)
		isUnknown := func(path model.HubPath) bool { return placeholder.IsUnknown(view.String(path)) }
		if placeholder.IsUnknown(template) || strings.Contains(template, ".cluster") && placeholder.IsUnknown(cluster.Name) ||
			slices.ContainsFunc(view.Each(model.TopologyPath.Dot("workers.*.*.name")), isUnknown) {
			return true
		}
	}
	return false
}

const giveValue = "give the placeholder a value with --var"

func notSimulated(remedy, format string, args ...any) ledger.Outcome {
	return ledger.Skip(ledger.NotSimulated, fmt.Sprintf(format, args...), remedy)
}

// readiness says whether a Cluster's objects can be generated.
func (a *Analysis) readiness(cluster *build.Object, s *Simulation) ledger.Outcome {
	name, result := model.ViewOf(cluster.Value).String(model.ClassNamePath), s.Admission.Result
	switch {
	case !HasTopology(cluster):
		return notSimulated("give it a topology", "it has no topology")
	case result == nil || result.Hub == nil || len(result.Faults) > 0:
		return ledger.Refuse("a management cluster would refuse it")
	case result.Err != nil:
		return s.Admission.Outcome
	case result.Undefaulted:
		return notSimulated("give each of its variables a name that the class declares", "its variables cannot be defaulted")
	case cluster.IsPartial() || slices.ContainsFunc(result.StandIns, hidesTopology):
		return notSimulated(giveValue, "it is only part of a Cluster")
	case s.Class == nil && len(a.ResolveClass(cluster).Candidates) > 0:
		return notSimulated("exclude all but one in .capi-ls.yaml",
			"the workspace has several different ClusterClasses named %q, in %s",
			name, text.List(fileNames(cluster, a.ResolveClass(cluster).Candidates), 4))
	case s.Class == nil:
		return notSimulated("add the class's file to the paths or to the workspace", "its ClusterClass %q is not in the workspace", name)
	case s.Class.Outcome.IsRefused():
		return notSimulated("correct the class", "its ClusterClass %q cannot be used: %s", name, s.Class.Outcome.Detail)
	case s.Class.Outcome.IsSkipped():
		return notSimulated(s.Class.Outcome.Remedy, "its ClusterClass %q cannot be used: %s", name, s.Class.Outcome.Detail)
	}
	return ledger.Judged("the Cluster webhook")
}

// hidesTopology reports whether a placeholder stands for a whole section that decides which objects are generated.
func hidesTopology(s admission.StandIn) bool {
	inTopology := s.Hub.Under(model.TopologyPath) && !model.IsVariableValue(s.Path) && !slices.Contains(s.Path, "metadata")
	return s.Section && (len(s.Path) == 1 || inTopology)
}

// fileNames names the files of some objects as seen from that of another, so that the text does not depend on the working directory.
func fileNames(from *build.Object, objects []*build.Object) (names []string) {
	for _, object := range objects {
		name, err := filepath.Rel(filepath.Dir(from.File.Path), object.File.Path)
		if err != nil {
			name = object.File.Path
		}
		names = append(names, filepath.ToSlash(name))
	}
	return names
}

// Fails reports whether an event surely stops the reconcile. A provider's mutating webhook may add a path that seems missing.
func (a *Analysis) Fails(event topology.Event) bool {
	slot := event.Object.Slot
	return event.Kind.Fails() && (event.Kind != topology.MissingPath || !a.Target.MayFillIn(slot.APIVersion, slot.Kind))
}
