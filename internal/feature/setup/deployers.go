package setup

import (
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/deploy/gitops"
)

// addDeployers writes the releases of Flux and Argo CD, where the files show one alone. Each of several applies to what lies near it.
func (s *survey) addDeployers() {
	versions := gitops.VersionsIn(s.workspace.Snapshot)
	for _, tool := range []struct{ name, key, configured string }{
		{gitops.Flux, "flux", s.written.Flux}, {gitops.ArgoCD, "argoCD", s.written.ArgoCD},
	} {
		stated := versions.Stated(tool.name)
		if stated == nil || slices.ContainsFunc(stated, func(v gitops.Version) bool { return !v.Number.Equal(stated[0].Number) }) {
			continue
		}
		release, place := "v"+strings.TrimSuffix(stated[0].Number.String(), ".999"), s.lineOf(stated[0].File, stated[0].Offset)
		if tool.configured == "" {
			s.set(Setting{Key: tool.key, Value: release, Reason: place + " says so"}, release)
		} else if !strings.HasPrefix(release+".", "v"+strings.TrimPrefix(tool.configured, "v")+".") {
			s.note("%s is left at %s, although %s says %s", tool.key, tool.configured, place, release)
		}
	}
}
