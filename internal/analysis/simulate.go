package analysis

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/capi-ls/capi-ls/internal/admission"
	"github.com/capi-ls/capi-ls/internal/manifest"
	"github.com/capi-ls/capi-ls/internal/model"
	"github.com/capi-ls/capi-ls/internal/text"
	"github.com/capi-ls/capi-ls/internal/topology"
	"github.com/capi-ls/capi-ls/internal/workspace"
)

// Simulation is what becomes of one Cluster.
type Simulation struct {
	Cluster   *workspace.Object
	Admission *admission.Result // nil without a schema
	Class     *Class            // nil if it is not known
	// Result is nil if nothing could be generated; Err then says why.
	*topology.Result
	Err error
}

// Simulate admits a Cluster and generates its objects. The result is not remembered.
func (a *Analysis) Simulate(cluster *workspace.Object) *Simulation {
	s := &Simulation{Cluster: cluster, Admission: a.Admit(cluster), Class: a.ClassOf(cluster)}
	if s.Err = a.obstacle(s); s.Err == nil {
		s.Result, s.Err = s.Class.Blueprint.Generate(a.ctx, topology.Cluster{Hub: s.Admission.Hub.(*clusterv1.Cluster), StandIns: s.Admission.StandIns})
	}
	return s
}

func (a *Analysis) obstacle(s *Simulation) error {
	name := model.ViewOf(s.Cluster.Value).String(manifest.P("spec.topology.classRef.name"))
	switch {
	case !manifest.Has(s.Cluster.Value, manifest.P("spec.topology")):
		return errors.New("it has no topology")
	case s.Admission == nil || s.Admission.Hub == nil || len(s.Admission.Faults) > 0:
		return errors.New("a management cluster would refuse it")
	case a.IsFragment(s.Cluster) || s.Cluster.Document.Incomplete || slices.ContainsFunc(s.Admission.StandIns, hidesTopology):
		return errors.New("it is only part of a Cluster")
	case s.Class == nil && len(model.ClassOf(a.Snapshot, s.Cluster).Candidates) > 0:
		return fmt.Errorf("the workspace has several different ClusterClasses named %q, in %s; leave out all but one", name, text.List(fileNames(model.ClassOf(a.Snapshot, s.Cluster).Candidates), 4))
	case s.Class == nil:
		return fmt.Errorf("its ClusterClass %q is not in the workspace", name)
	case s.Class.Blueprint == nil:
		return fmt.Errorf("its ClusterClass %q cannot be used: %s", name, s.Class.Obstacle)
	}
	for _, holder := range model.WorkerHolders {
		for _, path := range manifest.Expand(s.Admission.Value, manifest.P("spec.topology").Child(holder.List()...).Dot("*.class")) {
			if worker := manifest.String(s.Admission.Value, path); !slices.Contains(s.Class.WorkerNames(holder), worker) {
				return fmt.Errorf("its worker class %q depends on a placeholder", worker)
			}
		}
	}
	return nil
}

func hidesTopology(s admission.StandIn) bool {
	return s.Section && (len(s.Path) == 1 || s.Path.Under(manifest.P("spec.topology")) && !model.IsVariableValue(s.Path) && !slices.Contains(s.Path, "metadata"))
}

func fileNames(objects []*workspace.Object) (names []string) {
	for _, object := range objects {
		names = append(names, filepath.Base(object.File.Path))
	}
	return names
}

// Fails reports whether an event surely stops the reconcile. A provider's mutating webhook may add a path that seems missing.
func (a *Analysis) Fails(event topology.Event) bool {
	slot := event.Object.Slot
	return event.Kind.Fails() && (event.Kind != topology.MissingPath || !model.IsMutated(a.Catalog(), slot.Group, slot.Kind))
}

// Workers returns the MachineDeployments and MachinePools that are written out for a Cluster.
func (a *Analysis) Workers(cluster *workspace.Object) []*workspace.Object {
	return a.workers()[cluster]
}

func (a *Analysis) findWorkers() map[*workspace.Object][]*workspace.Object {
	workers := map[*workspace.Object][]*workspace.Object{}
	for _, holder := range model.WorkerHolders {
		for _, worker := range a.OfKind(workspace.CoreGroup, holder.Kind()) {
			target := workspace.Target{Group: workspace.CoreGroup, Kind: "Cluster", Name: manifest.String(worker.Value, manifest.P("spec.clusterName")), Namespace: worker.Namespace}
			if cluster := a.Resolve(worker.File, target).Object; cluster != nil {
				workers[cluster] = append(workers[cluster], worker)
			}
		}
	}
	return workers
}

// AdmitGenerated returns the faults of a generated object, after its patches or before them. Without its CRD there are none.
func (a *Analysis) AdmitGenerated(object *topology.Object, value map[string]any) []admission.Fault {
	if result := a.CreateGenerated(object, value); result != nil {
		return result.Faults
	}
	return nil
}

// CreateGenerated returns the cluster's answer to a generated object, or nil without its CRD.
func (a *Analysis) CreateGenerated(object *topology.Object, value map[string]any) *admission.Result {
	version := a.Catalog().Version(object.APIVersion(), object.Kind())
	if object.Empty || version == nil || version.Err() != nil {
		return nil
	}
	request := admission.Request{Object: value, Typed: object.Typed, Version: version, Untyped: func(manifest.Path) bool { return true }}
	for _, unknown := range object.Unknown {
		request.Unknown = append(request.Unknown, object.FromTemplate(unknown))
	}
	return admission.Create(a.ctx, request)
}
