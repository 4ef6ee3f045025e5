// Package conformance compares capi-ls with a real kube-apiserver and the real managers of a release of Cluster API.
//
// It holds only tests, behind the build tag conformance. `make conformance` runs them.
package conformance
