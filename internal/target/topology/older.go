package topology

import (
	"fmt"
	"net/netip"

	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/capi-ls/capi-ls/internal/manifest"
	"github.com/capi-ls/capi-ls/internal/model"
	"github.com/capi-ls/capi-ls/internal/placeholder"
	"github.com/capi-ls/capi-ls/internal/target/admission"
	"github.com/capi-ls/capi-ls/internal/target/release"
)

// This file turns what the linked generator makes into what that of an older release does.

// convertToV1Beta1 converts the objects that come from no template. Their references get the version and the namespace that v1beta2 lacks.
func (g *generation) convertToV1Beta1() error {
	for _, object := range g.Objects {
		if object.Slot != nil {
			continue
		}
		value, err := admission.AsV1Beta1(object.Kind(), object.Typed)
		if err != nil {
			return err
		}
		delete(value, "status")
		manifest.Delete(value, manifest.Path{"metadata", "ownerReferences"})
		value["apiVersion"], value["kind"] = clusterv1.GroupVersion.Group+"/"+model.V1Beta1, object.Kind()
		for _, sibling := range g.Objects {
			for _, path := range []string{"infrastructureRef", "bootstrap.configRef"} {
				if ref := manifest.Map(value, templateSpec.Dot(path)); ref != nil && sibling.Part == object.Part && sibling.Kind() == ref["kind"] {
					ref["apiVersion"], ref["namespace"] = sibling.APIVersion(), object.Typed.GetNamespace()
				}
			}
		}
		object.Value, object.Unpatched = value, value
	}
	return nil
}

// checkEmptyTemplates returns the error of a release that makes no object from a template without spec.template.
func (g *generation) checkEmptyTemplates() error {
	for _, object := range g.Objects {
		if slot := object.Slot; slot != nil && !object.Empty && !slot.StaysTemplate() &&
			!manifest.Has(g.Templates[slot].Value, templateSpec.Parent()) && !g.Release.Has(release.EmptyTemplates) {
			return fmt.Errorf("%s %q has no spec.template, which Cluster API %s needs", slot.Kind, slot.Name, g.Release)
		}
	}
	return nil
}

// changeBuiltins gives the Cluster's builtins the fields that they have in the release.
func (g *generation) changeBuiltins(values map[string]any) {
	changes := g.Class.Model.Builtins
	for _, path := range changes.Lacks {
		manifest.Delete(values, path)
	}
	for _, path := range changes.StillHas {
		if path.Equal(model.IPFamilyBuiltin) && g.cluster.HasNetwork {
			manifest.Set(values, path, ipFamily(g.cluster.Hub.Spec.ClusterNetwork))
		}
	}
}

const (
	dualStack     = "DualStack"
	invalidFamily = "Invalid"
)

// ipFamily is that of the Pods, or else of the Services. Unless the Pods have both families, the two must agree.
func ipFamily(network clusterv1.ClusterNetwork) string {
	pods, services := familyOf(network.Pods.CIDRBlocks), familyOf(network.Services.CIDRBlocks)
	switch {
	case placeholder.IsUnknown(pods + services):
		return placeholder.StandIn("<ipFamily>")
	case pods == "" && services == "":
		return "IPv4"
	case pods == "":
		return services
	case services == "" || services == pods || pods == dualStack && services != invalidFamily:
		return pods
	}
	return invalidFamily
}

// familyOf returns "" for no blocks, and a block itself if that is unknown.
func familyOf(blocks []string) (family string) {
	for _, block := range blocks {
		prefix, err := netip.ParsePrefix(block)
		own := "IPv6"
		switch {
		case placeholder.IsUnknown(block):
			return block
		case err != nil || len(blocks) > 2:
			return invalidFamily
		case prefix.Addr().Unmap().Is4():
			own = "IPv4"
		}
		if family != "" && family != own {
			return dualStack
		}
		family = own
	}
	return family
}
