package setup

import (
	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/input/config"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
)

// addRelease states the release of Cluster API. Any other than the linked one is pinned too, since only that has its CRDs built in.
func (s *survey) addRelease() {
	stated, remark, _ := s.newest(config.CoreProvider)
	if stated.version == "" {
		stated, remark, _ = s.newest(config.KubeadmProvider)
	}
	release, err := config.ParseRelease(stated.version)
	setting := Setting{Key: "clusterAPI", Value: release.String(), IsGuess: remark != "" || stated.isOffer}
	setting.Reason = stated.place + " says " + stated.version + remark

	switch configured, isConfigured := s.written.Release(); {
	case stated.version == "" && !isConfigured:
		s.guessRelease()
	case stated.version == "":
	case err != nil:
		s.note("%s, whose rules are not known, so it is not written", setting.Reason)
	case isConfigured && configured != release:
		s.note("the release is left at %s, although %s", configured, setting.Reason)
	default:
		if !isConfigured {
			s.set(setting, setting.Value)
		}
		if release != config.NewestRelease {
			s.pinCore(stated.version, setting)
		}
	}
}

// guessRelease pins an old release for a workspace whose objects the built-in CRDs would mostly refuse for their API version.
func (s *survey) guessRelease() {
	core := s.needs()[config.CoreProvider]
	if core == nil {
		return
	}
	old := bestRelease(config.CoreProvider, core.usage)
	served := core.usage[model.V1Beta1] + core.usage[model.V1Beta2]
	if core.servedBy(old)-core.usage[model.V1Beta1] > served {
		s.pinCore(old.Version, Setting{Reason: "most objects are in an API version that later releases do not serve", IsGuess: true})
	} else {
		s.note("no file states the release of Cluster API, so the rules of %s apply; set clusterAPI for an older one", config.NewestRelease)
	}
}

// pinCore leaves out the pins where the workspace has CRDs of its own in place of the built-in ones.
func (s *survey) pinCore(version string, setting Setting) {
	if s.units.Catalog().Kind(workspace.CoreGroup, "Cluster").IsBuiltin() {
		s.pin(config.Provider{Name: config.CoreProvider, Version: version}, setting)
		s.pin(config.Provider{Name: config.KubeadmProvider, Version: version}, setting)
	}
}
