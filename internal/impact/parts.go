package impact

import (
	"errors"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/capi-ls/capi-ls/internal/analysis"
	"github.com/capi-ls/capi-ls/internal/build"
	"github.com/capi-ls/capi-ls/internal/manifest"
	"github.com/capi-ls/capi-ls/internal/model"
	"github.com/capi-ls/capi-ls/internal/target/admission"
	"github.com/capi-ls/capi-ls/internal/target/topology"
)

// role is an object's job in its part.
type role int

const (
	owner role = iota // the Cluster, the control plane, the deployment or the pool itself
	bootstrap
	infrastructure
	healthCheck
)

var (
	roles    = []role{owner, bootstrap, infrastructure, healthCheck}
	kindPath = manifest.P("kind")
)

const controlPlaneName = "control-plane"

// part is the Cluster itself, its control plane or a worker, as a management cluster would store it.
type part struct {
	partKind model.TopologyPart
	name     string
	objects  map[role]map[string]any
	// generated marks a part of a topology, whose templates are rotated when they change.
	generated bool
	gaps      []string
}

func (p *part) isSame(other *part) bool { return p.partKind == other.partKind && p.name == other.name }

func (p *part) kind() string {
	if kind := manifest.String(p.objects[owner], kindPath); kind != "" {
		return kind
	}
	return "ControlPlane" // whose template is not known
}

// source is a Cluster on one side of the change. cluster is nil if it is not there.
type source struct {
	*analysis.Analysis
	cluster *build.Object
}

func (s source) hasTopology() bool { return manifest.Has(s.cluster.Value, manifest.P("spec.topology")) }

// inputs returns every object that the Cluster's parts are made from.
func (s source) inputs() []*build.Object {
	if s.cluster == nil {
		return nil
	}
	objects := s.standalone()
	if class := s.ClassOf(s.cluster); class != nil {
		objects = append(objects, class.Object)
	}
	for _, object := range slices.Clone(objects) {
		for _, ref := range s.Refs(object) {
			if target := s.Resolve(object.Unit, ref.Referent).Object; target != nil {
				objects = append(objects, target)
			}
		}
	}
	return objects
}

// standalone returns the Cluster, and its control plane and workers that are written out.
func (s source) standalone() []*build.Object {
	objects := []*build.Object{s.cluster}
	for _, ref := range s.Refs(s.cluster) {
		if plane := s.Resolve(s.cluster.Unit, ref.Referent).Object; plane != nil && ref.Role == model.ControlPlane && !s.hasTopology() {
			objects = append(objects, plane)
		}
	}
	return append(objects, s.Workers(s.cluster)...)
}

func (s source) parts() ([]*part, error) {
	var parts []*part
	for _, object := range s.standalone() {
		parts = append(parts, s.writtenPart(object))
	}
	if !s.hasTopology() {
		return parts, nil
	}
	simulation := s.Simulate(s.cluster)
	if !simulation.IsChecked() {
		return nil, errors.New(simulation.Detail)
	}
	for _, event := range simulation.Events {
		if s.Fails(event) {
			return nil, fmt.Errorf("patch %q fails; `capi-ls check` says why", event.Patch.Name)
		}
	}
	delete(manifest.Map(parts[0].objects[owner], manifest.P("spec")), "topology") // the generated objects show what it does
	byPart := map[*topology.Part]*part{simulation.Objects[0].Part: parts[0]}
	for _, object := range simulation.Objects {
		if byPart[object.Part] == nil {
			byPart[object.Part] = &part{
				partKind: object.TopologyPart, name: object.Name, objects: map[role]map[string]any{}, generated: true,
			}
			if parts = append(parts, byPart[object.Part]); object.TopologyPart == model.ControlPlanePart {
				byPart[object.Part].name = controlPlaneName
			}
		}
		s.addGenerated(byPart[object.Part], object, simulation.Class)
	}
	for _, event := range simulation.Events {
		if p := byPart[event.Object.Part]; event.Kind == topology.Uncertain {
			p.gaps = append(p.gaps, fmt.Sprintf("patch %q is not compared: %s", event.Patch.Name, event.Detail))
		} else if event.Kind == topology.MissingPath {
			p.gaps = append(p.gaps, fmt.Sprintf("patch %q is not compared at %s, which only the provider's webhook adds",
				event.Patch.Name, event.Path.Pointer()))
		}
	}
	return parts, nil
}

func (s source) writtenPart(object *build.Object) *part {
	p := &part{
		partKind: model.ControlPlanePart, name: object.Name,
		objects: map[role]map[string]any{owner: s.stored(s.Admit(object).Result, object.Value)},
	}
	for _, partKind := range model.WorkerParts {
		if object.Is(partKind.Kind()) {
			p.partKind = partKind
		}
	}
	if object == s.cluster {
		p.partKind, p.name = model.ClusterPart, ""
	}
	for _, ref := range s.Refs(object) {
		if target := s.Resolve(object.Unit, ref.Referent).Object; target != nil && roleOf(ref.Role) != owner {
			p.objects[roleOf(ref.Role)] = s.stored(s.Admit(target).Result, target.Value)
		}
	}
	return p
}

func roleOf(r model.Role) role {
	switch r {
	case model.Bootstrap:
		return bootstrap
	case model.InfraCluster, model.InfraMachine, model.InfraMachinePool:
		return infrastructure
	}
	return owner
}

// generatedNames are random in a cluster, and an object that exists keeps its own.
var generatedNames = []string{
	"spec.template.spec.bootstrap.configRef.name", "spec.template.spec.infrastructureRef.name",
	"spec.machineTemplate.spec.infrastructureRef.name", "spec.machineTemplate.infrastructureRef.name",
}

func (s source) addGenerated(p *part, object *topology.Object, class *analysis.Class) {
	if object.Empty {
		p.gaps = append(p.gaps, fmt.Sprintf("%s %q is not compared, since %s", object.Slot.Kind, object.Slot.Name, class.Gaps[object.Slot]))
		return
	}
	r, result := owner, s.AdmitGenerated(object, object.Value).Result
	if object.Slot != nil {
		r = roleOf(object.Slot.Role)
	} else if object.Kind() == "MachineHealthCheck" {
		r = healthCheck
	}
	if result != nil && len(result.Faults) > 0 && !object.External {
		p.gaps = append(p.gaps, fmt.Sprintf("the generated %s may be refused; `capi-ls check` says why", object.Kind()))
	}
	p.objects[r] = s.stored(result, object.Value)
	for _, name := range generatedNames {
		manifest.Delete(p.objects[r], manifest.P(name))
	}
}

// stored returns an object with its defaults and without its name. Cluster API's own kinds are converted to v1beta2,
// so that a migration is no change.
func (s source) stored(result *admission.Result, written map[string]any) map[string]any {
	value := written
	if result != nil {
		value = result.Value
		group, _ := manifest.SplitAPIVersion(manifest.String(value, manifest.P("apiVersion")))
		if hub := s.Builtin.Version(group+"/"+model.V1Beta2, manifest.String(value, kindPath)); hub != nil {
			if served, err := result.Served(hub); err == nil {
				value = served
			}
		}
	}
	value = runtime.DeepCopyJSON(value)
	manifest.Delete(value, manifest.P("metadata.name"))
	return value
}
