package topology

import (
	"errors"
	"fmt"
	"text/template"

	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/cluster-api/exp/topology/scope"

	"github.com/capi-ls/capi-ls/internal/cluster/admission"
	"github.com/capi-ls/capi-ls/internal/cluster/gates"
	"github.com/capi-ls/capi-ls/internal/cluster/model"
)

// NamingFailure is a naming template that fails for a Cluster, although it passed with the sample values of the class's webhook.
type NamingFailure struct {
	InClass model.HubPath
	Reason  string
}

// naming is one of a class's naming templates.
type naming struct {
	path     model.HubPath
	template *string
	worker   model.TopologyPart // "" for the infrastructure and the control plane
}

func namingsOf(class *clusterv1.ClusterClass) []naming {
	spec := &class.Spec
	all := []naming{
		{model.Hub("spec.infrastructure.naming.template"), &spec.Infrastructure.Naming.Template, ""},
		{model.Hub("spec.controlPlane.naming.template"), &spec.ControlPlane.Naming.Template, ""},
	}
	addWorker := func(part model.TopologyPart, index int, template *string) {
		all = append(all, naming{model.Hub("spec").Child(part.List()...).Index(index).Dot("naming.template"), template, part})
	}
	for i := range spec.Workers.MachineDeployments {
		addWorker(model.DeploymentPart, i, &spec.Workers.MachineDeployments[i].Naming.Template)
	}
	for i := range spec.Workers.MachinePools {
		addWorker(model.PoolPart, i, &spec.Workers.MachinePools[i].Naming.Template)
	}
	return all
}

// withoutFailingNames generates a Cluster with every naming template that works. Upstream's error does not say which one has failed,
// so they are all taken out and put back one by one. The state is nil if generation fails for another reason.
func (b *Blueprint) withoutFailingNames(featureGates gates.Set, hub *clusterv1.Cluster) (state *scope.ClusterState,
	failures []NamingFailure) {
	class := b.upstream.ClusterClass.DeepCopy()
	namings, written := namingsOf(class), namingsOf(b.upstream.ClusterClass)
	reset := func(n naming) {
		*n.template = ""
		fixRandom(n.template, n.worker)
	}
	for _, n := range namings {
		reset(n)
	}
	state, err := b.unpatched(featureGates, hub, class)
	if err != nil {
		return nil, nil
	}
	for i, n := range namings {
		if *n.template == *written[i].template {
			continue
		}
		*n.template = *written[i].template
		if named, err := b.unpatched(featureGates, hub, class); err == nil {
			state = named
		} else {
			reset(n)
			failures = append(failures, NamingFailure{n.path, admission.Plain(rootCause(err))})
		}
	}
	return state, failures
}

// noteSharedNames finds the workers of one kind to which naming templates give one name. That stops upstream's patch engine.
func (g *generation) noteSharedNames() {
	named := map[partName]*Object{}
	for _, object := range g.Objects {
		if object.Slot != nil || object.Kind() == "MachineHealthCheck" {
			continue
		}
		key := partName{object.TopologyPart, object.Typed.GetName()}
		if first := named[key]; first == nil {
			named[key] = object
		} else {
			reason := fmt.Sprintf("to tell the workers %q and %q apart, and names both %q", first.Name, object.Name, key.name)
			g.SharedName = &NamingFailure{object.InClass.Dot("naming.template"), reason}
			if len(g.Class.Model.Patches) > 0 {
				g.NamingFailures, g.SharedName = append(g.NamingFailures, *g.SharedName), nil
			}
			return
		}
	}
}

// rootCause leaves out the steps of the generator that an error has passed through.
func rootCause(err error) error {
	if inTemplate := (template.ExecError{}); errors.As(err, &inTemplate) {
		return inTemplate
	}
	return err
}
