package topology

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/cluster-api/controllers/clustercache"
	"sigs.k8s.io/cluster-api/core/reconcilers/topology/cluster/patches/variables"
	runtimeclient "sigs.k8s.io/cluster-api/exp/runtime/client"
	"sigs.k8s.io/cluster-api/exp/topology/desiredstate"
	"sigs.k8s.io/cluster-api/exp/topology/scope"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/capi-ls/capi-ls/internal/cluster/admission"
	"github.com/capi-ls/capi-ls/internal/cluster/gates"
	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/cluster/release"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

// Cluster is an admitted Cluster.
type Cluster struct {
	Hub      *clusterv1.Cluster
	StandIns []admission.StandIn
	// MadeUp marks a Cluster whose stand-ins are to be taken as the strings that they are.
	MadeUp bool
	// HasNetwork marks a Cluster that has a clusterNetwork, be it an empty one.
	HasNetwork bool
	// Existing is what the Cluster generated before a change, or nil.
	Existing *Result
}

// ClusterOf returns the Cluster that admission has decoded.
func ClusterOf(admitted *admission.Result) Cluster {
	return Cluster{
		Hub: admitted.Hub.(*clusterv1.Cluster), StandIns: admitted.StandIns,
		HasNetwork: manifest.Has(admitted.Value, manifest.P("spec.clusterNetwork")),
	}
}

// Result is what a Cluster generates.
type Result struct {
	Objects []*Object
	Events  []Event
	// NamingFailures are the class's naming templates that fail for this Cluster, or give two workers one name.
	// In place of one that does not run, the objects have default names.
	NamingFailures []NamingFailure
	// SharedName is a template that gives two workers one name in a class without patches, where the controller goes on.
	SharedName *NamingFailure
	// UnknownWorkers names the workers that were left out, because the class has no worker class of the name that they give.
	UnknownWorkers []string
}

// Part is the piece of a topology that an object belongs to.
type Part struct {
	TopologyPart model.TopologyPart
	// For a worker: its name in the topology, and its class.
	Name, Worker string
	// InCluster and InClass are the v1beta2 paths of its settings.
	InCluster, InClass model.HubPath

	data *data
}

// Object is one generated object.
type Object struct {
	*Part
	Value map[string]any
	// Slot is the template that it comes from, or nil for a MachineDeployment, a MachinePool and a MachineHealthCheck.
	Slot *model.Slot
	// Typed is the same object as a v1beta2 Go value, where there is no Slot.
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
// Its error is an admission.ClientError if the failure is capi-ls's own.
func (b *Blueprint) Generate(featureGates gates.Set, cluster Cluster) (*Result, error) {
	b.once.Do(b.prepare)
	g := generation{Blueprint: b, cluster: cluster, declared: map[string]bool{}}
	hub := g.withKnownWorkers()
	state, err := b.unpatched(featureGates, hub, b.upstream.ClusterClass)
	if err != nil && !errors.As(err, &admission.ClientError{}) {
		state, g.NamingFailures = b.withoutFailingNames(featureGates, hub)
	}
	if g.state = state; state == nil {
		return nil, err
	}
	fixNames(state, g.existingNames())
	for _, variable := range b.Class.Model.Variables {
		g.declared[variable.Name] = true
	}
	if err := g.collect(); err != nil {
		return nil, err
	}
	if err := g.checkEmptyTemplates(); err != nil {
		return nil, err
	}
	if !b.Release.Has(release.V1Beta2) {
		if err := g.convertToV1Beta1(); err != nil {
			return nil, err
		}
	}
	g.noteSharedNames()
	for _, object := range g.Objects {
		g.restoreStandIns(object)
		if object.Slot != nil {
			if err := g.patch(object); err != nil {
				return nil, err
			}
		}
	}
	return &g.Result, nil
}

func (b *Blueprint) client() *admission.Client {
	_, version := manifest.SplitAPIVersion(b.Class.Hub.Spec.ControlPlane.TemplateRef.APIVersion)
	return &admission.Client{Contract: b.Contract, APIVersion: version}
}

func (b *Blueprint) unpatched(featureGates gates.Set, hub *clusterv1.Cluster, class *clusterv1.ClusterClass) (state *scope.ClusterState,
	err error) {
	defer featureGates.Hold()()
	defer func() {
		cause := recover()
		if ours, isOurs := cause.(admission.ClientError); isOurs {
			err = ours
		} else if cause != nil { // the controller panics in a cluster too, and the Cluster is never reconciled
			err = fmt.Errorf("the generator fails on this Cluster: %v", cause)
		}
	}()
	generator, err := desiredstate.NewGenerator(b.client(), noClusters{}, noExtensions{}, nil, nil)
	if err != nil {
		return nil, err
	}
	cluster := *hub
	cluster.UID = unknownUID
	if b.Release.Has(release.MaxInFlightInHealthCheck) {
		return generator.Generate(context.Background(), b.scope(&cluster, class))
	}
	if state, err = generator.Generate(context.Background(), b.scope(withoutMaxInFlight(&cluster), class)); err == nil {
		takeStrategiesWhole(state, hub)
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

// withKnownWorkers returns the Cluster without the workers whose class is not known, so that the rest is still generated.
func (g *generation) withKnownWorkers() *clusterv1.Cluster {
	hub := *g.cluster.Hub
	workers := &hub.Spec.Topology.Workers
	isUnknown := func(known bool, name string) bool {
		if !known {
			g.UnknownWorkers = append(g.UnknownWorkers, name)
		}
		return !known
	}
	workers.MachineDeployments = slices.DeleteFunc(slices.Clone(workers.MachineDeployments),
		func(w clusterv1.MachineDeploymentTopology) bool {
			return isUnknown(g.upstream.MachineDeployments[w.Class] != nil, w.Name)
		})
	workers.MachinePools = slices.DeleteFunc(slices.Clone(workers.MachinePools), func(w clusterv1.MachinePoolTopology) bool {
		return isUnknown(g.upstream.MachinePools[w.Class] != nil, w.Name)
	})
	return &hub
}

// collect lists the generated objects part by part, each part with the variables that upstream gives to its patches.
func (g *generation) collect() error {
	topology, plane := g.cluster.Hub.Spec.Topology, g.state.ControlPlane
	global, err := variables.Global(topology, g.state.Cluster, g.declared)
	if err != nil {
		return err
	}
	whole := &Part{TopologyPart: model.ClusterPart, InCluster: model.TopologyPath, InClass: model.Hub("spec.infrastructure")}
	whole.data = g.newData(nil, whole, topology.Variables, global)
	g.changeBuiltins(whole.data.values)
	g.addTemplated(whole, model.InfraCluster, g.state.InfrastructureCluster)

	own, err := variables.ControlPlane(&topology.ControlPlane, plane.Object, plane.InfrastructureMachineTemplate, g.declared)
	if err != nil {
		return err
	}
	part := &Part{
		TopologyPart: model.ControlPlanePart, InCluster: model.TopologyPath.Child("controlPlane"), InClass: model.Hub("spec.controlPlane"),
	}
	part.data = g.newData(whole.data, part, topology.ControlPlane.Variables.Overrides, own)
	g.addTemplated(part, model.ControlPlane, plane.Object)
	g.addTemplated(part, model.InfraMachine, plane.InfrastructureMachineTemplate)
	g.addHealthCheck(part, plane.MachineHealthCheck)
	return errors.Join(g.collectDeployments(whole.data), g.collectPools(whole.data))
}

func (g *generation) collectDeployments(global *data) error {
	for i, entry := range g.cluster.Hub.Spec.Topology.Workers.MachineDeployments {
		md := g.state.MachineDeployments[entry.Name]
		if md == nil {
			continue
		}
		own, err := variables.MachineDeployment(&entry, md.Object, md.BootstrapTemplate, md.InfrastructureMachineTemplate, g.declared)
		if err != nil {
			return err
		}
		part := g.worker(model.DeploymentPart, i, entry.Name, entry.Class)
		part.data = g.newData(global, part, entry.Variables.Overrides, own)
		g.addCore(part, "MachineDeployment", md.Object)
		g.addTemplated(part, model.Bootstrap, md.BootstrapTemplate)
		g.addTemplated(part, model.InfraMachine, md.InfrastructureMachineTemplate)
		g.addHealthCheck(part, md.MachineHealthCheck)
	}
	return nil
}

func (g *generation) collectPools(global *data) error {
	for i, entry := range g.cluster.Hub.Spec.Topology.Workers.MachinePools {
		pool := g.state.MachinePools[entry.Name]
		if pool == nil {
			continue
		}
		own, err := variables.MachinePool(&entry, pool.Object, pool.BootstrapObject, pool.InfrastructureMachinePoolObject, g.declared)
		if err != nil {
			return err
		}
		part := g.worker(model.PoolPart, i, entry.Name, entry.Class)
		part.data = g.newData(global, part, entry.Variables.Overrides, own)
		g.addCore(part, "MachinePool", pool.Object)
		g.addTemplated(part, model.Bootstrap, pool.BootstrapObject)
		g.addTemplated(part, model.InfraMachinePool, pool.InfrastructureMachinePoolObject)
	}
	return nil
}

func (g *generation) worker(kind model.TopologyPart, index int, name, class string) *Part {
	workers := g.Class.Model.Workers
	declared := workers[slices.IndexFunc(workers, func(w model.Worker) bool { return w.TopologyPart == kind && w.Name == class })]
	inCluster := model.TopologyPath.Child(kind.List()...).Index(index)
	return &Part{TopologyPart: kind, Name: name, Worker: class, InCluster: inCluster, InClass: declared.Hub()}
}

func (g *generation) addTemplated(part *Part, role model.Role, object *unstructured.Unstructured) {
	if object != nil {
		slot := g.Class.Model.Slot(part.TopologyPart, part.Worker, role)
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
