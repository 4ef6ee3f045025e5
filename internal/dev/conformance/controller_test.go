//go:build conformance

package conformance

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"

	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

// This file waits for the controllers, and stands in for those that have no machines to work with.

var conditionsPath = manifest.P("status.conditions")

// inOwnVersion names one of Cluster API's objects in the version that the release's controllers use.
func inOwnVersion(o *object) *object {
	return named(o.GroupVersionKind().Group+"/"+running().APIVersion(), o.GetKind(), o.GetNamespace(), o.GetName())
}

func controlPlaneOf(cluster *object) *object {
	name := manifest.String(cluster.Object, manifest.P("spec.controlPlaneRef.name"))
	return named(model.ControlPlaneGroup+"/"+running().APIVersion(), "KubeadmControlPlane", cluster.GetNamespace(), name)
}

func named(apiVersion, kind, namespace, name string) *object {
	return &object{Object: map[string]any{
		"apiVersion": apiVersion, "kind": kind, "metadata": map[string]any{"namespace": namespace, "name": name},
	}}
}

// condition is one of an object's status.conditions. That of an absent one is empty.
type condition struct{ status, reason, message string }

func conditionOf(o *object, types ...string) condition {
	for _, entry := range manifest.List(o.Object, conditionsPath) {
		get := func(key string) string { return manifest.String(entry, manifest.Path{key}) }
		if slices.Contains(types, get("type")) {
			return condition{get("status"), get("reason"), get("message")}
		}
	}
	return condition{}
}

func isObserved(o *object) bool {
	observed, _ := manifest.Get(o.Object, manifest.P("status.observedGeneration"))
	return observed == o.GetGeneration()
}

// reconcileClass waits until the controller has seen a class as it is, and returns why its variables are not ready, or "".
func (s *server) reconcileClass(ctx context.Context, class *object) (failure string, err error) {
	err = eventually(ctx, func() error {
		stored, err := s.stored(ctx, inOwnVersion(class))
		if err != nil {
			return err
		}
		switch ready := conditionOf(stored, "VariablesReady", "VariablesReconciled"); {
		case ready.status == "True" && isObserved(stored):
		case ready.status == "False":
			failure = "the class's variables are not ready: " + ready.message
		default:
			return fmt.Errorf("the class is not reconciled: %v", stored.Object["status"])
		}
		return nil
	})
	return failure, err
}

// passing matches the failures that come from timing, and are gone on the next try.
var passing = regexp.MustCompile(`has been modified|deadline exceeded|in (the )?cache|failed calling webhook|not successfully reconciled`)

// reconcileCluster returns why the topology controller keeps failing on a Cluster, or "" once it has nothing left to do.
func (s *server) reconcileCluster(ctx context.Context, cluster *object) (failure string, err error) {
	var previous, last condition
	for range 12 {
		previous = last
		if last, err = s.reconcileOnce(ctx, cluster); err != nil {
			return "", err
		}
		hasMoved, err := s.finishControlPlane(ctx, cluster)
		if err != nil {
			return "", err
		}
		isRepeated := !hasMoved && last.reason == previous.reason && last.status == previous.status
		switch hasFailed := strings.HasSuffix(last.reason, "ReconcileFailed") && !passing.MatchString(last.message); {
		case isRepeated && last.status == "True":
			return "", nil
		case isRepeated && hasFailed && strings.Contains(last.message, "MachinePool is upgrading"):
			return "", nil // v1.10 asks the workload cluster about a pool that exists, and it creates pools last
		case isRepeated && hasFailed && !passing.MatchString(previous.message):
			return last.message, nil
		}
	}
	return "", fmt.Errorf("the topology does not settle: %v", last)
}

// reconcileOnce returns the result of a new reconcile. A Cluster's status does not say which class it has seen, so the old result
// is taken out of it, together with a change that makes the controller write it again.
func (s *server) reconcileOnce(ctx context.Context, cluster *object) (result condition, err error) {
	cluster, isTakenOut := inOwnVersion(cluster), false
	err = eventually(ctx, func() error {
		stored, err := s.stored(ctx, cluster)
		if err != nil {
			return err
		}
		switch result = conditionOf(stored, "TopologyReconciled"); {
		case result.status != "" && isTakenOut:
			return nil
		case result.status != "":
			patch := fmt.Sprintf(`{"status": {"conditions": null, "observedGeneration": %s}}`, stored.GetResourceVersion())
			if err := s.patching(cluster, types.MergePatchType, patch).SubResource("status").Do(ctx).Error(); err != nil {
				return err
			}
		}
		isTakenOut = true
		return errors.New("the topology controller does not answer")
	})
	return result, err
}

// finishControlPlane says that the control plane runs the version which is asked of it, and reports whether that is news.
// Until then the controller holds back workers and upgrades, and with them their failures.
func (s *server) finishControlPlane(ctx context.Context, cluster *object) (hasMoved bool, err error) {
	stored, err := s.stored(ctx, inOwnVersion(cluster))
	if err != nil {
		return false, err
	}
	if controlPlaneOf(stored).GetName() == "" {
		return false, nil
	}
	plane, err := s.stored(ctx, controlPlaneOf(stored))
	if err != nil {
		return false, ignoreAbsence(err)
	}
	version := manifest.String(plane.Object, manifest.P("spec.version"))
	if manifest.String(plane.Object, manifest.P("status.version")) == version {
		return false, nil
	}
	patch := fmt.Sprintf(`{"status": {"version": %q}}`, version)
	return true, s.patching(plane, types.MergePatchType, patch).SubResource("status").Do(ctx).Error()
}

func ignoreAbsence(err error) error {
	if apierrors.IsNotFound(err) {
		return nil
	}
	return err
}

// pause stops the topology controller for a Cluster, unless its class no longer admits any change to it.
func (s *server) pause(ctx context.Context, cluster *object) error {
	_, err := s.annotatePaused(ctx, cluster, `""`)
	return err
}

// unpause returns why the Cluster as it is stored is refused now, or "". The controller checks that too, before all else.
func (s *server) unpause(ctx context.Context, cluster *object) (refusal string, err error) {
	return s.annotatePaused(ctx, cluster, "null")
}

func (s *server) annotatePaused(ctx context.Context, cluster *object, value string) (refusal string, err error) {
	patch := `{"metadata": {"annotations": {"cluster.x-k8s.io/paused": ` + value + `}}}`
	return refusalOf(ctx, s.patching(inOwnVersion(cluster), types.MergePatchType, patch))
}
