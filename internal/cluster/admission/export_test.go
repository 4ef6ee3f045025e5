package admission

// DefaultFast is the fast path, for the test that holds it equal to upstream's webhook.
var DefaultFast = (*Class).defaultFast
