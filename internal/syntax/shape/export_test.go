package shape

import "k8s.io/apimachinery/pkg/util/validation/field"

// The two sides of Validate, for the test that holds them equal.
var (
	ValidateFully = func(v *Validator, value any) field.ErrorList { return v.validateWith(v.root, value) }
	PassesFast    = func(v *Validator, value any) bool { return v.fast().passes(value) }
)
