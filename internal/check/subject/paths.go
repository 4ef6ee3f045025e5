package subject

import (
	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

// ListedVersions are the Kubernetes versions that a class allows.
var ListedVersions = manifest.P("spec.kubernetesVersions")

// The address ranges of a Cluster.
var (
	ServiceBlocks = model.Hub("spec.clusterNetwork.services.cidrBlocks.*")
	PodBlocks     = model.Hub("spec.clusterNetwork.pods.cidrBlocks.*")
)
