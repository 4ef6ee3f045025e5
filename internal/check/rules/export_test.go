package rules

import (
	"github.com/capi-ls/capi-ls/internal/check/analysis"
	"github.com/capi-ls/capi-ls/internal/deploy/build"
)

// CheckObject runs a set of rules without a cache.
func (s Set) CheckObject(a *analysis.Analysis, object *build.Object) Result {
	return s.checkObject(a.Reader(object), object)
}

// Panicking returns a rule that fails on every object.
func Panicking(id string) *Rule {
	return &Rule{ID: id, objects: []check{func(*pass) { panic("on purpose") }}}
}
