package kustomize

import "sync"

// BothWays builds a tree in batches, and in one run. isBatched is false if the tree cannot be divided.
func (t *Tree) BothWays() (batched, atOnce []*Resource, isBatched bool, batchedErr, atOnceErr error) {
	b := &Build{Tree: t, runs: new(sync.Map)}
	batched, isBatched, batchedErr = b.runInBatches(&run{last: len(t.steps), takes: b.takes}, t.top)
	atOnce, atOnceErr = b.runAtOnce(&run{last: len(t.steps), takes: b.takes}, t.top)
	return batched, atOnce, isBatched, batchedErr, atOnceErr
}
