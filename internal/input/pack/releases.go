package pack

import (
	"strings"

	"github.com/blang/semver/v4"
	"gopkg.in/yaml.v3"
)

// Releases is a range of a provider's releases, such as ">=1.11.8 <1.12.0 || >=1.12.5". The zero value is not set.
type Releases struct {
	Text string
	has  semver.Range
}

// UnmarshalYAML reads a string. A version in it may begin with a v.
func (r *Releases) UnmarshalYAML(node *yaml.Node) error {
	has, err := semver.ParseRange(strings.NewReplacer("=v", "=", "<v", "<", ">v", ">").Replace(node.Value))
	if err != nil || node.Kind != yaml.ScalarNode {
		return mistake(node, `a range of releases, such as ">=2.9.0 <2.11.0"`)
	}
	*r = Releases{node.Value, has}
	return nil
}

// IsSet reports whether a range was written.
func (r Releases) IsSet() bool { return r.has != nil }

// Has reports whether a range was written, and a release lies in it. A pre-release counts as the release that it leads to.
func (r Releases) Has(release string) bool {
	if !r.IsSet() {
		return false
	}
	parsed, err := semver.ParseTolerant(release)
	parsed.Pre = nil
	return err == nil && r.has(parsed)
}

// Excludes reports whether a range was written, a release is known, and it lies outside.
func (r Releases) Excludes(release string) bool { return r.IsSet() && release != "" && !r.Has(release) }
