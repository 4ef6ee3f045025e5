package admission

// DefaultPlainly is the fast path, for the test that holds it equal to upstream's webhook.
var DefaultPlainly = (*Class).defaultPlainly
