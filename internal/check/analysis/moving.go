package analysis

import (
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

// MovingTo returns an analysis that supposes every Cluster to move to a Kubernetes version, which made-up Clusters then have.
// No reader records that, so the results of rules on it must not be kept.
func (a *Analysis) MovingTo(version string) *Analysis {
	moving := *a
	moving.destination = version
	return &moving
}

// Destination returns the version that was given to MovingTo, or "".
func (r *Reader) Destination() string { return r.analysis.destination }

// AtVersion returns a Cluster as it would be with another Kubernetes version in its topology.
func AtVersion(cluster *build.Object, version string) *build.Object {
	value := runtime.DeepCopyJSON(cluster.Value)
	manifest.Set(value, model.VersionPath(cluster), version)
	return cluster.WithValue(value)
}
