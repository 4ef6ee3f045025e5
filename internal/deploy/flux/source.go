package flux

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/capi-ls/capi-ls/internal/deploy/gitops"
	"github.com/capi-ls/capi-ls/internal/deploy/origin"
	"github.com/capi-ls/capi-ls/internal/input/chartcache"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

// ReadSource returns the source that an object of Flux's group for them is.
func ReadSource(object *manifest.Object, at origin.Finder) *gitops.Source {
	spec := manifest.Map(object.Value, manifest.P("spec"))
	s := &gitops.Source{SourceReference: gitops.SourceReference{Kind: object.Kind, Name: object.Name, Namespace: object.Namespace}}
	s.Ignore, s.Suspended = manifest.String(spec, manifest.P("ignore")), manifest.Bool(spec, manifest.P("suspend"))
	s.Unseen = sourceFields.Others(spec, fmt.Sprintf("its %s's spec.", object.Kind))
	for i := range s.Unseen {
		s.Unseen[i].IsSource = true
	}
	field := gitops.StringsOf(spec)
	switch url := strings.TrimRight(field("url"), "/"); object.Kind {
	case "GitRepository":
		s.Pin = cmp.Or(field("ref.commit"), field("ref.semver"), field("ref.tag"))
		if tag, isTag := strings.CutPrefix(field("ref.name"), "refs/tags/"); isTag {
			s.Pin = tag
		}
	case "HelmRepository":
		s.Chart.Repository = url
	case "OCIRepository":
		if slash := strings.LastIndexByte(url, '/'); slash >= 0 {
			version := cmp.Or(field("ref.digest"), field("ref.semver"), field("ref.tag"), "latest")
			s.Chart.Reference = chartcache.Reference{Repository: url[:slash], Name: url[slash+1:], Version: version}
		}
	case "HelmChart":
		s.Chart = chartOf(spec, object.Namespace, at.Under("spec"))
	}
	return s
}
