package shape

// The two sides of Validate, for the test that holds them equal.
var (
	ValidateFully = (*Validator).validateFully
	PassesScreen  = func(v *Validator, value any) bool { return v.screen().passes(value) }
)
