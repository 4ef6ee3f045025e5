package workspace

import (
	"cmp"
	"regexp"
	"strings"
	"unicode"

	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// HeaderSlip is an object that was meant to be Cluster API's, and is not because of a mistake in its apiVersion.
type HeaderSlip struct {
	Object *manifest.Object
	// Key is the key that was meant to be apiVersion, or "" if there is none.
	Key string
	// Group is the group that was meant, or "" if only the kind tells that it is one of Cluster API's.
	Group string
}

// Span returns the mistaken value or key, or the kind if there is neither.
func (s HeaderSlip) Span() text.Span {
	if s.Key == "apiVersion" {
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

// mayConcernClusterAPI is a quick test that lets most other YAML go unparsed.
func mayConcernClusterAPI(content string) bool {
	return strings.Contains(content, CoreGroup) || ownKindLine.MatchString(content)
}

func headerSlips(file *manifest.File) (slips []HeaderSlip) {
	for _, object := range file.Objects {
		if slip, found := headerSlipOf(object); found {
			slips = append(slips, slip)
		}
	}
	return slips
}

func headerSlipOf(object *manifest.Object) (HeaderSlip, bool) {
	slip := HeaderSlip{Object: object}
	if isClusterAPIObject(object) || placeholder.IsUnknown(object.APIVersion) || !manifest.Has(object.Value, manifest.Path{"metadata"}) {
		return slip, false
	}
	for _, key := range manifest.Keys(object.Value) {
		if key == "apiVersion" || slip.Key == "" && isMeantAsAPIVersion(key) {
			slip.Key = key
		}
	}
	written := strings.TrimFunc(manifest.String(object.Value[slip.Key], nil), isInvisible)
	group, _ := manifest.SplitAPIVersion(written)
	slip.Group = nearestOwnGroup(group)
	lacksGroup := written == "" || bareVersion.MatchString(written)
	return slip, slip.Group != "" || lacksGroup && ownKind.MatchString(object.Kind) && manifest.Has(object.Value, manifest.Path{"spec"})
}

func isInvisible(r rune) bool { return unicode.IsSpace(r) || unicode.Is(unicode.Cf, r) }

func isMeantAsAPIVersion(key string) bool {
	return text.Distance(strings.ToLower(strings.TrimFunc(key, isInvisible)), "apiversion") <= mostTypos
}

const mostTypos = 2

// nearestOwnGroup returns the group of Cluster API or of a provider that a written one is, or is a near miss of, or "".
func nearestOwnGroup(written string) string {
	written = strings.ToLower(written)
	if written == "clusterctl."+CoreGroup {
		return ""
	}
	for _, prefix := range []string{"", "infrastructure.", "bootstrap.", "controlplane.", "addons.", "ipam.", "runtime."} {
		lacksCore := prefix != "" && written == prefix+"x-k8s.io"
		if lacksCore || text.Distance(written, prefix+CoreGroup) <= mostTypos {
			return prefix + CoreGroup
		}
	}
	if IsClusterAPIGroup(written) {
		return written
	}
	return ""
}
