// Package conformance compares capi-ls with a real kube-apiserver that calls Cluster API's real webhooks.
//
// It holds only tests, behind the build tag conformance. `make conformance` runs them.
package conformance
