package analysis

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/capi-ls/capi-ls/internal/build"
	"github.com/capi-ls/capi-ls/internal/manifest"
	"github.com/capi-ls/capi-ls/internal/model"
	"github.com/capi-ls/capi-ls/internal/outcome"
	"github.com/capi-ls/capi-ls/internal/target/admission"
	"github.com/capi-ls/capi-ls/internal/target/topology"
	"github.com/capi-ls/capi-ls/internal/text"
)

// Simulation is what becomes of one Cluster.
type Simulation struct {
	// Outcome says whether objects could be generated. Result is nil if not.
	outcome.Outcome
	*topology.Result
	Admission Admission
	Class     *Class // nil if it is not known
}

// HasTopology reports whether an object is a Cluster that is made from a class.
func HasTopology(object *build.Object) bool {
	return object.Is("Cluster") && manifest.Has(object.Value, model.TopologyPath.InHub())
}

// Simulate admits a Cluster and generates its objects. They are too large to keep for a fleet, so each call makes them again.
func (a *Analysis) Simulate(cluster *build.Object) *Simulation {
	s := &Simulation{Admission: a.Admit(cluster), Class: a.ClassOf(cluster)}
	if s.Outcome = a.readiness(cluster, s); !s.IsChecked() {
		return s
	}
	var err error
	s.Result, err = a.Target.Generate(s.Class.Blueprint, topology.ClusterOf(s.Admission.Result))
	if errors.As(err, &admission.ClientError{}) {
		s.Outcome = outcome.Fail(err)
	} else if err != nil {
		s.Outcome = outcome.Refuse("%s", admission.Plain(err))
	}
	return s
}

const giveValue = "give the placeholder a value with --var"

func notSimulated(remedy, format string, args ...any) outcome.Outcome {
	return outcome.Skip(outcome.NotSimulated, fmt.Sprintf(format, args...), remedy)
}

// readiness says whether a Cluster's objects can be generated.
func (a *Analysis) readiness(cluster *build.Object, s *Simulation) outcome.Outcome {
	name, result := model.ViewOf(cluster.Value).String(model.ClassNamePath), s.Admission.Result
	switch {
	case !HasTopology(cluster):
		return notSimulated("give it a topology", "it has no topology")
	case result == nil || result.Hub == nil || len(result.Faults) > 0:
		return outcome.Refuse("a management cluster would refuse it")
	case result.Err != nil:
		return s.Admission.Outcome
	case cluster.IsPartial() || slices.ContainsFunc(result.StandIns, hidesTopology):
		return notSimulated(giveValue, "it is only part of a Cluster")
	case s.Class == nil && len(a.ResolveClass(cluster).Candidates) > 0:
		return notSimulated("exclude the others in .capi-ls.yaml",
			"the workspace has several different ClusterClasses named %q, in %s; leave out all but one",
			name, text.List(fileNames(a.ResolveClass(cluster).Candidates), 4))
	case s.Class == nil:
		return notSimulated("add the class's file to the paths or to the workspace", "its ClusterClass %q is not in the workspace", name)
	case s.Class.Outcome.IsRefused():
		return notSimulated("correct the class", "its ClusterClass %q cannot be used: %s", name, s.Class.Outcome.Detail)
	case s.Class.Outcome.IsSkipped():
		return notSimulated(s.Class.Outcome.Remedy, "its ClusterClass %q cannot be used: %s", name, s.Class.Outcome.Detail)
	}
	for _, part := range model.WorkerParts {
		for _, path := range manifest.Expand(result.Value, model.TopologyPath.InHub().Child(part.List()...).Dot("*.class")) {
			if worker := manifest.String(result.Value, path); !slices.Contains(s.Class.WorkerNames(part), worker) {
				return notSimulated(giveValue, "its worker class %q depends on a placeholder", worker)
			}
		}
	}
	return outcome.Check()
}

// hidesTopology reports whether a placeholder stands for a whole section that decides which objects are generated.
func hidesTopology(s admission.StandIn) bool {
	inTopology := s.Hub.Under(model.TopologyPath) && !model.IsVariableValue(s.Path) && !slices.Contains(s.Path, "metadata")
	return s.Section && (len(s.Path) == 1 || inTopology)
}

func fileNames(objects []*build.Object) (names []string) {
	for _, object := range objects {
		names = append(names, filepath.Base(object.File.Path))
	}
	return names
}

// Fails reports whether an event surely stops the reconcile. A provider's mutating webhook may add a path that seems missing.
func (a *Analysis) Fails(event topology.Event) bool {
	slot := event.Object.Slot
	return event.Kind.Fails() && (event.Kind != topology.MissingPath || !model.IsMutated(a.Target.Catalog, slot.Group, slot.Kind))
}
