package gates

import (
	"slices"

	"github.com/capi-ls/capi-ls/internal/input/config"
)

// HasPreflightChecks reports whether MachineSets check versions before they create a Machine.
func (s Set) HasPreflightChecks() bool {
	return s.off&(1<<slices.Index(config.FeatureGates, "MachineSetPreflightChecks")) == 0
}
