package release

import (
	"reflect"
	"regexp"
	"strings"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/version"

	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
)

// This file has the conditions under which the table's rules hold.

func isNotEmpty(s site) bool { return s.text() != "" }

func isText(wanted string) func(site) bool { return func(s site) bool { return s.text() == wanted } }

func startsWith(prefix string) func(site) bool {
	return func(s site) bool { return strings.HasPrefix(s.text(), prefix) }
}

func isBelow(least int64) func(site) bool {
	return func(s site) bool {
		value, _ := manifest.Get(s.Object, s.path)
		number, isNumber := value.(int64)
		return isNumber && number < least
	}
}

// isBesideSpec finds the paths that start with /spec, as later releases ask, and lead to nothing inside it.
func isBesideSpec(s site) bool {
	return strings.HasPrefix(s.text(), "/spec") && !strings.HasPrefix(s.text(), "/spec/")
}

func isNoLabelValue(s site) bool { return validation.IsValidLabelValue(s.text()) != nil }

func isOtherNamespace(s site) bool {
	return isNotEmpty(s) && !placeholder.MayEqual(s.text(), s.Namespace)
}

// isUnderASecond finds the durations that v1beta2 turns into 0 seconds, which switches a timeout off.
func isUnderASecond(s site) bool {
	duration, err := time.ParseDuration(s.text())
	return err == nil && duration != 0 && duration < time.Second
}

func isEmptyBesideExternal(s site) bool {
	return len(manifest.Map(s.Object, s.path)) == 0 && manifest.Has(s.Object, s.path.Parent().Child("external"))
}

func isOnWithIgnition(s site) bool {
	value, _ := manifest.Get(s.Object, s.path)
	return value == true && manifest.String(s.Object, s.path.Parent().Child("format")) == "ignition"
}

func isEmptyWithoutIgnition(s site) bool {
	section := manifest.Map(s.Object, s.path)
	return section != nil && len(section) == 0 && manifest.String(s.Object, s.path.Parent().Child("format")) != "ignition"
}

func lacksGroup(s site) bool { return !manifest.Has(s.Object, s.path.Child("apiGroup")) }

func lacksSpec(s site) bool { return !manifest.Has(s.Object, manifest.Path{"spec"}) }

// looseVersion is three numbers, followed by any of the characters of an image's tag.
var looseVersion = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^v?((0|[1-9]\d*)\.){2}\d[\w.+-]*$`) })

func isOnlyLooselyAVersion(s site) bool {
	_, err := version.ParseSemantic(s.text())
	return err != nil && looseVersion().MatchString(s.text())
}

func isLooselyACoreDNSTag(s site) bool {
	_, err := version.ParseSemantic(strings.ReplaceAll(s.text(), "_", "+"))
	return err != nil && looseVersion().MatchString(s.text())
}

func isNoFullCoreDNSTag(s site) bool { return isNotEmpty(s) && !looseVersion().MatchString(s.text()) }

// upgradesCoreDNSPast refuses a change to a CoreDNS that is newer than the last one whose Corefile the release can migrate.
func upgradesCoreDNSPast(last string) *rule {
	return &rule{
		at:     places{"KubeadmControlPlane": {"spec.kubeadmConfigSpec." + coreDNSTag}},
		reason: "cannot be raised past " + last + ", which is the last CoreDNS that can be migrated to",
		when: func(s site) bool {
			from, fromErr := version.ParseGeneric(manifest.String(s.Old, s.path))
			to, toErr := version.ParseGeneric(s.text())
			skips := manifest.Has(s.Object, manifest.Path{"metadata", "annotations", "controlplane.cluster.x-k8s.io/skip-coredns"})
			return fromErr == nil && toErr == nil && !skips && to.GreaterThan(from) && to.GreaterThan(version.MustParseGeneric(last))
		},
	}
}

// isChanged takes an empty mapping for none, as a comparison by merge patch does.
func isChanged(s site) bool {
	was, _ := manifest.Get(s.Old, s.path)
	is, _ := manifest.Get(s.Object, s.path)
	isNothing := func(value any) bool { return value == nil || reflect.DeepEqual(value, map[string]any{}) }
	return s.Old != nil && !reflect.DeepEqual(was, is) && (!isNothing(was) || !isNothing(is))
}

func isRemoved(s site) bool { return manifest.Has(s.Old, s.path) && !manifest.Has(s.Object, s.path) }

func hadNoEtcdSection(s site) bool {
	return s.Old != nil && len(manifest.Map(s.Old, manifest.P("spec.kubeadmConfigSpec.clusterConfiguration.etcd"))) == 0
}

// addsOrRemovesMachines reports whether only one of two classes gives its control plane a machine template.
func addsOrRemovesMachines(s site) bool {
	hasMachines := func(class map[string]any) bool {
		return model.ViewOf(class).Has(model.Hub("spec.controlPlane.machineInfrastructure"))
	}
	if s.Kind == "Cluster" {
		return hasMachines(s.OldClass) != hasMachines(s.Class)
	}
	return hasMachines(s.Old) != hasMachines(s.Object)
}

func isV1Beta1(s site) bool { return model.ViewOf(s.Object).Old }
