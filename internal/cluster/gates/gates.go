// Package gates lets calls into Cluster API's code run under different feature gates, although it keeps them in a process global.
package gates

import (
	"sync"

	"k8s.io/component-base/featuregate"
	"sigs.k8s.io/cluster-api/feature"

	"github.com/capi-ls/capi-ls/internal/input/config"
)

// Set says which feature gates are on. The zero value has all of them on.
type Set struct {
	// off has a bit for each entry of config.FeatureGates.
	off uint64
}

// Of returns the set in which every gate is on that settings does not turn off.
func Of(settings map[string]bool) (s Set) {
	for i, name := range config.FeatureGates {
		if on, given := settings[name]; given && !on {
			s.off |= 1 << i
		}
	}
	return s
}

var (
	// lock is held for reading by the calls that run under the gates in force, and for writing by a call that changes them.
	lock    sync.RWMutex
	inForce *Set
)

// Hold puts the gates in force until release is called. Calls under equal sets run side by side. Hold must not be nested.
func (s Set) Hold() (release func()) {
	lock.RLock()
	if inForce != nil && *inForce == s {
		return lock.RUnlock
	}
	lock.RUnlock()
	lock.Lock()
	s.apply()
	return lock.Unlock
}

func (s Set) apply() {
	changes := map[string]bool{}
	for i, name := range config.FeatureGates {
		if on := s.off&(1<<i) == 0; on != feature.Gates.Enabled(featuregate.Feature(name)) {
			changes[name] = on
		}
	}
	if err := feature.MutableGates.SetFromMap(changes); err != nil {
		panic(err) // the names are Cluster API's own
	}
	inForce = &s
}
