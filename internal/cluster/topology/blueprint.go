// Package topology generates the objects of a Cluster with upstream's generator, and applies the class's patches with a
// trace of which operation wrote what.
//
// It goes on after a failure, and knows nothing of text.
package topology

import (
	"sync"
	"sync/atomic"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/cluster-api/exp/topology/scope"

	"github.com/capi-ls/capi-ls/internal/cluster/admission"
	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/cluster/release"
	"github.com/capi-ls/capi-ls/internal/syntax/gotemplate"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

// Template is the template in a slot, as a cluster serves it at the reference's version.
type Template struct {
	Value   map[string]any  // nil if it is not known
	Unknown []manifest.Path // the fields that something unseen may write
}

// Blueprint is a class ready to generate Clusters. It is safe for concurrent use.
type Blueprint struct {
	Class     *admission.Class
	StandIns  []admission.StandIn // of the class
	Templates map[*model.Slot]Template
	// Release is the one whose controller generates the Clusters.
	Release release.Release
	// Contract is the one that the control plane follows.
	Contract string
	// Refused holds the operations that admission refuses. What they would write is unknown.
	Refused map[*model.Operation]bool
	// Programs runs the class's Go templates.
	Programs *Programs

	once     sync.Once
	upstream scope.ClusterBlueprint
}

// Programs compiles each Go template of a class once. What it runs for one Cluster never changes the result for another.
type Programs struct {
	compiled sync.Map
	// sample is the last data that Render was given. A class's templates share theirs, and each would copy every variable.
	sample atomic.Pointer[data]
}

// Compiled returns a template, or nil if it does not parse.
func (p *Programs) Compiled(source string) *gotemplate.Template {
	compiled, ok := p.compiled.Load(source)
	if !ok {
		template, _ := gotemplate.Compile(source)
		compiled, _ = p.compiled.LoadOrStore(source, template)
	}
	return compiled.(*gotemplate.Template)
}

// scope returns what upstream's generator needs, without the patches, which are applied here.
func (b *Blueprint) scope(cluster *clusterv1.Cluster, class *clusterv1.ClusterClass) *scope.Scope {
	s := scope.New(cluster)
	s.Current.ControlPlane = &scope.ControlPlaneState{}
	*s.Blueprint = b.upstream
	s.Blueprint.ClusterClass, s.Blueprint.Topology = class, cluster.Spec.Topology
	return s
}

func (b *Blueprint) prepare() {
	class := b.Class.Hub.DeepCopy()
	class.Spec.Patches, class.Spec.Upgrade = nil, clusterv1.ClusterClassUpgrade{}
	b.upstream = scope.ClusterBlueprint{
		ClusterClass:                  class,
		InfrastructureClusterTemplate: b.template(model.ClusterPart, "", model.InfraCluster),
		ControlPlane: &scope.ControlPlaneBlueprint{
			Template:                      b.template(model.ControlPlanePart, "", model.ControlPlane),
			InfrastructureMachineTemplate: b.template(model.ControlPlanePart, "", model.InfraMachine),
			HealthCheck:                   class.Spec.ControlPlane.HealthCheck,
		},
		MachineDeployments: map[string]*scope.MachineDeploymentBlueprint{},
		MachinePools:       map[string]*scope.MachinePoolBlueprint{},
	}
	for _, n := range namingsOf(class) {
		fixRandom(n.template, n.worker)
	}
	for _, worker := range class.Spec.Workers.MachineDeployments {
		if !b.Release.Has(release.MaxInFlightInHealthCheck) {
			worker.HealthCheck.Remediation.MaxInFlight = nil // the MachineDeployment takes it from the class, and not from this copy
		}
		b.upstream.MachineDeployments[worker.Class] = &scope.MachineDeploymentBlueprint{
			Metadata: worker.Metadata, HealthCheck: worker.HealthCheck,
			BootstrapTemplate:             b.template(model.DeploymentPart, worker.Class, model.Bootstrap),
			InfrastructureMachineTemplate: b.template(model.DeploymentPart, worker.Class, model.InfraMachine),
		}
	}
	for _, worker := range class.Spec.Workers.MachinePools {
		b.upstream.MachinePools[worker.Class] = &scope.MachinePoolBlueprint{
			Metadata:                          worker.Metadata,
			BootstrapTemplate:                 b.template(model.PoolPart, worker.Class, model.Bootstrap),
			InfrastructureMachinePoolTemplate: b.template(model.PoolPart, worker.Class, model.InfraMachinePool),
		}
	}
}

// template returns an empty template for one that is not known, so that the rest is still generated.
func (b *Blueprint) template(part model.TopologyPart, worker string, role model.Role) *unstructured.Unstructured {
	slot := b.Class.Model.Slot(part, worker, role)
	if slot == nil {
		return nil
	}
	if value := b.Templates[slot].Value; value != nil {
		return &unstructured.Unstructured{Object: value}
	}
	empty := map[string]any{"apiVersion": slot.APIVersion, "kind": slot.Kind, "metadata": map[string]any{"name": slot.Name}}
	manifest.Set(empty, templateSpec, map[string]any{})
	return &unstructured.Unstructured{Object: empty}
}
