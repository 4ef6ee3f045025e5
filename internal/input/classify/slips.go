package classify

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/capi-ls/capi-ls/internal/input/contract"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// Slip is an object that was meant to be Cluster API's or a deployer's, and is not because of a mistake in its header.
type Slip struct {
	Object *manifest.Object
	// Key is the key that was meant to be apiVersion, or "" if there is none. It is "kind" where that is the mistake.
	Key string
	// Group is the group that was meant, or "" if only the kind tells that it is one of Cluster API's.
	Group string
	// Kind is the kind that was meant, where that is the mistake.
	Kind string
}

// Span returns the mistaken value or key, or the kind if there is neither.
func (s Slip) Span() text.Span {
	if s.Key == "apiVersion" || s.Key == "kind" {
		return s.Object.Locate(manifest.Path{s.Key}).ValueSpan()
	}
	return s.Object.Locate(manifest.Path{cmp.Or(s.Key, "kind")}).KeySpan()
}

// ownKinds matches the kinds that are named as Cluster API's contracts name them. Other projects have a Cluster or a Machine too,
// so a kind alone proves nothing where the object names another group.
const ownKinds = `Cluster(?:Class|ResourceSet)?|Machine(?:Deployment|Set|Pool|HealthCheck)?|Kubeadm(?:Config|ControlPlane)(?:Template)?|` +
	`\w+(?:Cluster|Machine|MachinePool|ControlPlane|Config)Template|\w+(?:Cluster|Machine|MachinePool|ControlPlane)`

var (
	ownKind     = regexp.MustCompile(`^(?:` + ownKinds + `)$`)
	ownKindLine = regexp.MustCompile(`kind"?:[ \t]*["']?(?:` + ownKinds + `)\b`)
	bareVersion = regexp.MustCompile(`^v1(alpha|beta)\d+$`)
)

// MaySlip is a quick test for SlipOf, for an object whose fields are not yet decoded.
func MaySlip(group, kind string) bool {
	return !IsClusterAPIGroup(group) && (group == "" && ownKind.MatchString(kind) || nearestOwnGroup(group) != "")
}

// SlipOf returns the mistake, if one keeps an object from being Cluster API's.
func (c Classifier) SlipOf(object *manifest.Object) (Slip, bool) {
	slip := Slip{Object: object}
	if c.Takes(object) || placeholder.IsUnknown(object.APIVersion) || !manifest.Has(object.Value, manifest.Path{"metadata"}) {
		return slip, false
	}
	slip.Key = apiVersionKey(object)
	written := strings.TrimFunc(manifest.String(object.Value[slip.Key], nil), isInvisible)
	group, _ := manifest.SplitAPIVersion(written)
	slip.Group = nearestOwnGroup(group)
	lacksGroup := written == "" || bareVersion.MatchString(written)
	return slip, slip.Group != "" || lacksGroup && ownKind.MatchString(object.Kind) && manifest.Has(object.Value, manifest.Path{"spec"})
}

// apiVersionKey returns the key that is, or was meant to be, apiVersion, or "".
func apiVersionKey(object *manifest.Object) string {
	if _, isWritten := object.Value["apiVersion"]; isWritten {
		return "apiVersion"
	}
	keys := manifest.Keys(object.Value)
	if at := slices.IndexFunc(keys, isMeantAsAPIVersion); at >= 0 {
		return keys[at]
	}
	return ""
}

func isInvisible(r rune) bool { return unicode.IsSpace(r) || unicode.Is(unicode.Cf, r) }

func isMeantAsAPIVersion(key string) bool {
	return text.Distance(strings.ToLower(strings.TrimFunc(key, isInvisible)), "apiversion") <= mostTypos
}

const mostTypos = 2

// nearestOwnGroup returns the group of Cluster API or of a provider that a written one is, or is a near miss of, or "".
func nearestOwnGroup(written string) string {
	written = strings.ToLower(written)
	if len(written) < len(contract.CoreGroup)-mostTypos || written == "clusterctl."+contract.CoreGroup {
		return ""
	}
	for _, prefix := range []string{"", "infrastructure.", "bootstrap.", "controlplane.", "addons.", "ipam.", "runtime."} {
		lacksCore := prefix != "" && written == prefix+"x-k8s.io"
		if lacksCore || isNear(written, prefix+contract.CoreGroup) {
			return prefix + contract.CoreGroup
		}
	}
	if IsClusterAPIGroup(written) {
		return written
	}
	return ""
}

// isNear compares the lengths first, since every group of every file is held against ours.
func isNear(written, meant string) bool {
	return max(len(written)-len(meant), len(meant)-len(written)) <= 3*mostTypos && text.Distance(written, meant) <= mostTypos
}
