// Package providers holds the built-in rule packs against the real webhooks of their providers.
//
// It has only tests. `make conformance-providers` builds the webhooks, asks them about mutants and records their verdicts.
// A plain `go test` replays that record, and needs neither the providers' modules nor their CRDs.
package providers
