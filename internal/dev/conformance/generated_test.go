//go:build conformance

package conformance

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/capi-ls/capi-ls/internal/cluster/model"
	generator "github.com/capi-ls/capi-ls/internal/cluster/topology"
	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/feature/impact"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

// This file compares what the controller has made of a topology with what `render` and `diff` say.

// job says which of a Cluster's generated objects one is: its part as `diff` names it, and its kind.
type job struct{ part, kind string }

const controlPlane = "control-plane"

// inventory is what a Cluster has on the server.
type inventory struct {
	uid   string
	names map[job]string
	// machineSets holds the names for each MachineDeployment, by its name in the topology.
	machineSets map[string][]string
}

func (s *server) list(ctx context.Context, kind, namespace string) ([]object, error) {
	list := &unstructured.UnstructuredList{}
	list.SetAPIVersion(workspace.CoreGroup + "/" + running().APIVersion())
	list.SetKind(kind + "List")
	err := s.client.List(ctx, list, client.InNamespace(namespace))
	return slices.DeleteFunc(list.Items, func(o object) bool { return o.GetDeletionTimestamp() != nil }), err
}

// inventoryOf follows a Cluster's references, once the MachineDeployment controller has seen what the topology controller wrote.
func (s *server) inventoryOf(ctx context.Context, cluster *object) (found inventory, err error) {
	err = eventually(ctx, func() error {
		found = inventory{names: map[job]string{}, machineSets: map[string][]string{}}
		return s.takeInventory(ctx, cluster, &found)
	})
	return found, err
}

func (s *server) takeInventory(ctx context.Context, cluster *object, found *inventory) error {
	follow := func(part string, o *object, paths ...string) {
		for _, path := range paths {
			if ref := (object{Object: manifest.Map(o.Object, manifest.P(path))}); ref.Object != nil {
				found.names[job{part, ref.GetKind()}] = manifest.String(ref.Object, manifest.P("name"))
			}
		}
	}
	cluster, err := s.stored(ctx, inOwnVersion(cluster))
	if err != nil {
		return err
	}
	found.uid = string(cluster.GetUID())
	follow("", cluster, "spec.infrastructureRef")
	follow(controlPlane, cluster, "spec.controlPlaneRef")
	plane, err := s.stored(ctx, controlPlaneOf(cluster))
	if err != nil {
		return err
	}
	follow(controlPlane, plane, "spec.machineTemplate.infrastructureRef", "spec.machineTemplate.spec.infrastructureRef")
	for _, kind := range []string{"MachineDeployment", "MachinePool", "MachineHealthCheck", "MachineSet"} {
		objects, err := s.list(ctx, kind, cluster.GetNamespace())
		if err != nil {
			return err
		}
		for _, o := range objects {
			part := o.GetLabels()["topology.cluster.x-k8s.io/deployment-name"] + o.GetLabels()["topology.cluster.x-k8s.io/pool-name"]
			switch kind {
			case "MachineSet":
				found.machineSets[part] = append(found.machineSets[part], o.GetName())
			case "MachineHealthCheck":
				part = manifest.String(o.Object, manifest.Path{"spec", "selector", "matchLabels", "topology.cluster.x-k8s.io/deployment-name"})
				if part == "" {
					part = controlPlane
				}
				found.names[job{part, kind}] = o.GetName()
			default:
				if kind == "MachineDeployment" && !isObserved(&o) {
					return fmt.Errorf("the MachineDeployment %s is not reconciled: %v", o.GetName(), o.Object["status"])
				}
				found.names[job{part, kind}] = o.GetName()
				follow(part, &o, "spec.template.spec.infrastructureRef", "spec.template.spec.bootstrap.configRef")
			}
		}
	}
	return nil
}

// comparison is of one Cluster that both sides have accepted. base and old are set for an update.
type comparison struct {
	*server
	cluster     *object
	units, base *build.Units
	old, now    inventory

	compared, rotated, appeared int
}

func (c *comparison) mismatch(ctx context.Context) (mismatch string, err error) {
	if c.now, err = c.inventoryOf(ctx, c.cluster); err != nil {
		return "", err
	}
	if mismatch, err = c.mismatchOfObjects(ctx); err != nil || c.base == nil {
		return mismatch, err
	}
	change, err := impact.Compare(ctx, impact.Input{Before: c.base, After: c.units, Asked: []string{"/"}, Cache: &kept.Analysis})
	expected := impact.Cluster{}
	if len(change.Clusters) > 0 {
		expected = change.Clusters[0]
	}
	return mismatch + c.mismatchOfRolls(expected), err
}

func clusterIn(units *build.Units) *build.Object {
	return units.OfKind(workspace.CoreGroup, "Cluster")[0]
}

// expected returns the objects that capi-ls generates.
func (c *comparison) expected() map[job]*object {
	now, cluster := kept.Analysis.Analyze(c.units), clusterIn(c.units)
	var existing *generator.Result
	if c.base != nil {
		base := now.On(c.base)
		existing = base.Simulate(clusterIn(c.base)).Result
		cluster, _ = now.AsStored(cluster, base, clusterIn(c.base))
	}
	objects := map[job]*object{}
	if simulation := now.SimulateChange(cluster, existing); simulation.Result != nil {
		for _, o := range simulation.Objects {
			part := o.Name
			if o.TopologyPart == model.ControlPlanePart {
				part = controlPlane
			}
			objects[job{part, o.Kind()}] = &object{Object: o.Value}
		}
	}
	return objects
}

// mismatchOfObjects applies each expected object as a dry run, under the real one's name and as the controller. That must change nothing.
func (c *comparison) mismatchOfObjects(ctx context.Context) (mismatch string, err error) {
	expected := c.expected()
	jobsOf := func(jobs []job) string {
		return fmt.Sprint(slices.SortedFunc(slices.Values(jobs), func(a, b job) int { return strings.Compare(a.part+a.kind, b.part+b.kind) }))
	}
	if ours, real := jobsOf(slices.Collect(maps.Keys(expected))), jobsOf(slices.Collect(maps.Keys(c.now.names))); ours != real {
		return fmt.Sprintf("the cluster has %s, and capi-ls generates %s\n", real, ours), nil
	}
	// A name may be the start of another, so the longer ones go first.
	jobs := slices.SortedFunc(maps.Keys(expected), func(a, b job) int { return len(expected[b].GetName()) - len(expected[a].GetName()) })
	realNames := []string{"00000000-0000-0000-0000-000000000000", c.now.uid}
	for _, j := range jobs {
		realNames = append(realNames, expected[j].GetName(), c.now.names[j])
	}
	for _, j := range jobs {
		ours := &object{}
		if err := ours.UnmarshalJSON([]byte(strings.NewReplacer(realNames...).Replace(manifest.JSON(expected[j].Object)))); err != nil {
			return "", err
		}
		ours.SetName(c.now.names[j])
		real, err := c.stored(ctx, ours)
		if err != nil {
			return "", err
		}
		applied, err := answerTo(ctx, dryRun(c.applying(ours, "capi-topology")))
		if c.compared++; err != nil {
			mismatch += fmt.Sprintf("%v is refused: %v\n", j, err)
		} else if diff := diffOfFields(decidedByTopology(real), decidedByTopology(applied)); diff != "" {
			mismatch += fmt.Sprintf("%v differs (-cluster +capi-ls):\n%s", j, diff)
		}
	}
	return mismatch, nil
}

// decidedByTopology returns an object's spec, labels and annotations.
func decidedByTopology(o *object) map[string]any {
	annotations := manifest.Map(o.Object, manifest.P("metadata.annotations"))
	delete(annotations, "cluster.x-k8s.io/conversion-data")
	delete(annotations, "machinedeployment.clusters.x-k8s.io/revision") // its controller may write that between the two requests
	decided := map[string]any{"spec": o.Object["spec"], "labels": manifest.Map(o.Object, manifest.P("metadata.labels"))}
	for key, value := range annotations {
		decided["annotation "+key] = value
	}
	return decided
}

// mismatchOfRolls holds `diff` to the templates that got a new name, and to the MachineDeployments that got a new MachineSet.
func (c *comparison) mismatchOfRolls(expected impact.Cluster) (mismatch string) {
	// Under OnDelete the controllers replace templates and MachineSets all the same. Only the Machines wait.
	isSure := func(part string) bool {
		return slices.ContainsFunc(expected.Rolls, func(r impact.Roll) bool {
			return r.Name == part && (r.Certain || strings.Contains(r.Reason, "OnDelete") && !strings.Contains(r.Reason, "new default")) &&
				!strings.Contains(r.Reason, "rollout.after")
		})
	}
	mayRoll := func(part string) bool {
		return slices.ContainsFunc(expected.Rolls, func(r impact.Roll) bool { return r.Name == part })
	}
	has := func(j job, effects ...impact.Effect) bool {
		return slices.ContainsFunc(expected.Changes, func(change impact.Change) bool {
			return change.Name == j.part && change.Kind == j.kind && slices.Contains(effects, change.Effect)
		})
	}
	for j, name := range c.now.names {
		switch hasChanged := c.old.names[j] != name; {
		case c.old.names[j] == "":
		case strings.HasSuffix(j.kind, "Template"):
			if hasChanged {
				c.rotated++
			}
			if hasChanged && !has(j, impact.Rolls, impact.MayRoll) || !hasChanged && has(j, impact.Rolls) {
				mismatch += fmt.Sprintf("%v has rotated: %v; diff says %+v\n", j, hasChanged, expected.Changes)
			}
		case j.kind == "MachineDeployment":
			isNew := func(set string) bool { return !slices.Contains(c.old.machineSets[j.part], set) }
			hasAppeared := slices.ContainsFunc(c.now.machineSets[j.part], isNew)
			if hasAppeared {
				c.appeared++
			}
			if hasAppeared && !mayRoll(j.part) || !hasAppeared && isSure(j.part) {
				mismatch += fmt.Sprintf("%v has a new MachineSet: %v; diff says %+v\n", j, hasAppeared, expected.Rolls)
			}
		}
	}
	return mismatch
}
