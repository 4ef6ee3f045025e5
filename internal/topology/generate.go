package topology

import (
	"context"
	"errors"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	runtimehooksv1 "sigs.k8s.io/cluster-api/api/runtime/hooks/v1alpha1"
	"sigs.k8s.io/cluster-api/controllers/clustercache"
	"sigs.k8s.io/cluster-api/core/reconcilers/topology/cluster/patches/variables"
	runtimeclient "sigs.k8s.io/cluster-api/exp/runtime/client"
	"sigs.k8s.io/cluster-api/exp/topology/desiredstate"
	"sigs.k8s.io/cluster-api/exp/topology/scope"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/capi-ls/capi-ls/internal/admission"
	"github.com/capi-ls/capi-ls/internal/manifest"
	"github.com/capi-ls/capi-ls/internal/model"
)

// Cluster is an admitted Cluster.
type Cluster struct {
	Hub      *clusterv1.Cluster
	StandIns []admission.StandIn
	// MadeUp marks a Cluster whose stand-ins are to be taken as the strings that they are.
	MadeUp bool
}

// Result is what a Cluster generates.
type Result struct {
	Objects []*Object
	Events  []Event
}

// Part is the piece of a topology that an object belongs to.
type Part struct {
	Holder model.Holder
	// For a worker: its name in the topology, and its class.
	Name, Worker string
	// InCluster and InClass are the v1beta2 paths of its settings.
	InCluster, InClass manifest.Path

	data *data
}

// Object is one generated object.
type Object struct {
	*Part
	Value map[string]any
	// Slot is the template that it comes from, or nil for a MachineDeployment, a MachinePool and a MachineHealthCheck.
	Slot *model.Slot
	// Typed is the same object as a Go value, where there is no Slot.
	Typed client.Object
	// Empty marks an object whose template is not known.
	Empty bool
	// Unpatched is the object before any patch.
	Unpatched map[string]any
	Trace
}

// APIVersion returns the object's apiVersion.
func (o *Object) APIVersion() string { return manifest.String(o.Value, manifest.Path{"apiVersion"}) }

// Kind returns the object's kind.
func (o *Object) Kind() string { return manifest.String(o.Value, manifest.Path{"kind"}) }

// unknownUID is the UID of a Cluster that does not exist yet.
const unknownUID = "00000000-0000-0000-0000-000000000000"

// The generator insists on these two, and uses neither for a Cluster that is being created.
type (
	noExtensions struct{ runtimeclient.Client }
	noClusters   struct{ clustercache.ClusterCache }
)

// Generate returns the objects that the topology controller would create for a Cluster.
func (b *Blueprint) Generate(ctx context.Context, cluster Cluster) (*Result, error) {
	state, err := b.unpatched(ctx, cluster.Hub)
	if err != nil {
		return nil, err
	}
	g := generation{Blueprint: b, cluster: cluster, state: state, declared: map[string]bool{}}
	for _, variable := range b.Class.Model.Variables {
		g.declared[variable.Name] = true
	}
	if err := g.collect(); err != nil {
		return nil, err
	}
	for _, object := range g.Objects {
		g.restoreStandIns(object)
		if object.Slot != nil {
			g.patch(object)
		}
	}
	return &g.Result, nil
}

func (b *Blueprint) client() *admission.Client {
	_, version := manifest.SplitAPIVersion(b.Class.Hub.Spec.ControlPlane.TemplateRef.APIVersion)
	return &admission.Client{Contract: b.Contract, APIVersion: version}
}

func (b *Blueprint) unpatched(ctx context.Context, hub *clusterv1.Cluster) (*scope.ClusterState, error) {
	generator, err := desiredstate.NewGenerator(b.client(), noClusters{}, noExtensions{}, nil, nil)
	if err != nil {
		return nil, err
	}
	cluster := *hub
	cluster.UID = unknownUID
	state, err := generator.Generate(ctx, b.scope(&cluster))
	if err == nil {
		fixNames(state)
	}
	return state, err
}

type generation struct {
	*Blueprint
	Result
	cluster  Cluster
	state    *scope.ClusterState
	declared map[string]bool
	budget   templateBudget
}

var topologyPath = manifest.P("spec.topology")

func (g *generation) collect() error {
	topology, plane := g.cluster.Hub.Spec.Topology, g.state.ControlPlane
	global, err := variables.Global(topology, g.state.Cluster, g.declared)
	errs := []error{err}
	whole := &Part{Holder: model.ClusterHolder, InCluster: topologyPath, InClass: manifest.P("spec.infrastructure")}
	whole.data = g.newData(nil, whole, topology.Variables, global)
	g.addTemplated(whole, model.InfraCluster, g.state.InfrastructureCluster)

	part := func(p Part, overrides []clusterv1.ClusterVariable) func([]runtimehooksv1.Variable, error) *Part {
		return func(own []runtimehooksv1.Variable, err error) *Part {
			errs, p.data = append(errs, err), g.newData(whole.data, &p, overrides, own)
			return &p
		}
	}
	p := part(Part{Holder: model.ControlPlaneHolder, InCluster: topologyPath.Child("controlPlane"), InClass: manifest.P("spec.controlPlane")},
		topology.ControlPlane.Variables.Overrides)(variables.ControlPlane(&topology.ControlPlane, plane.Object, plane.InfrastructureMachineTemplate, g.declared))
	g.addTemplated(p, model.ControlPlane, plane.Object)
	g.addTemplated(p, model.InfraMachine, plane.InfrastructureMachineTemplate)
	g.addHealthCheck(p, plane.MachineHealthCheck)

	for i, entry := range topology.Workers.MachineDeployments {
		md := g.state.MachineDeployments[entry.Name]
		p := part(g.worker(model.DeploymentHolder, i, entry.Name, entry.Class), entry.Variables.Overrides)(
			variables.MachineDeployment(&entry, md.Object, md.BootstrapTemplate, md.InfrastructureMachineTemplate, g.declared))
		g.addCore(p, "MachineDeployment", md.Object)
		g.addTemplated(p, model.Bootstrap, md.BootstrapTemplate)
		g.addTemplated(p, model.InfraMachine, md.InfrastructureMachineTemplate)
		g.addHealthCheck(p, md.MachineHealthCheck)
	}
	for i, entry := range topology.Workers.MachinePools {
		pool := g.state.MachinePools[entry.Name]
		p := part(g.worker(model.PoolHolder, i, entry.Name, entry.Class), entry.Variables.Overrides)(
			variables.MachinePool(&entry, pool.Object, pool.BootstrapObject, pool.InfrastructureMachinePoolObject, g.declared))
		g.addCore(p, "MachinePool", pool.Object)
		g.addTemplated(p, model.Bootstrap, pool.BootstrapObject)
		g.addTemplated(p, model.InfraMachinePool, pool.InfrastructureMachinePoolObject)
	}
	return errors.Join(errs...)
}

func (g *generation) worker(holder model.Holder, index int, name, class string) Part {
	workers := g.Class.Model.Workers
	inClass := workers[slices.IndexFunc(workers, func(w model.Worker) bool { return w.Holder == holder && w.Name == class })].Path
	return Part{Holder: holder, Name: name, Worker: class, InCluster: topologyPath.Child(holder.List()...).Index(index), InClass: inClass}
}

func (g *generation) addTemplated(part *Part, role model.Role, object *unstructured.Unstructured) {
	if object != nil {
		slot := g.Class.Model.Slot(part.Holder, part.Worker, role)
		g.add(&Object{Part: part, Value: object.Object, Slot: slot, Empty: g.Templates[slot].Value == nil})
	}
}

func (g *generation) addHealthCheck(part *Part, check *clusterv1.MachineHealthCheck) {
	if check != nil {
		g.addCore(part, "MachineHealthCheck", check)
	}
}

func (g *generation) addCore(part *Part, kind string, object client.Object) {
	value := admission.Value(object)
	value["apiVersion"], value["kind"] = clusterv1.GroupVersion.String(), kind
	g.add(&Object{Part: part, Value: value, Typed: object})
}

func (g *generation) add(object *Object) {
	delete(object.Value, "status")
	manifest.Delete(object.Value, manifest.Path{"metadata", "ownerReferences"})
	object.Unpatched = object.Value
	g.Objects = append(g.Objects, object)
}
