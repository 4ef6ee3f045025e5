package kustomize

import (
	"cmp"
	"maps"
	"slices"
	"sync/atomic"

	"github.com/capi-ls/capi-ls/internal/base/parallel"
)

// batchSize is about how many objects the library gets at once, where it need not see them together.
// It compares each object with every other, so a fleet of a thousand Clusters in one run takes many seconds.
const batchSize = 24

// batch is a part of a run: some members, those that they depend on, and the steps that concern any of them.
type batch struct {
	// steps has the steps of each layer, in order, and sources the indexes of the objects that each file brings.
	steps   map[*layer][]*step
	sources map[*step][]int
	// own are the members that the batch is built for, with their places in the run.
	own map[memberKey]int
	// size counts the members.
	size int
}

// memberKey names a member by what a built object knows of it.
type memberKey struct {
	from   *step
	source *Source
}

// batchOf returns the batch for some members, which also takes some steps that concern none.
func (p *plan) batchOf(own []int, idle []*step) *batch {
	b := &batch{steps: map[*layer][]*step{}, sources: map[*step][]int{}, own: map[memberKey]int{}}
	queue, taken, isAdded := slices.Clone(own), map[*step]bool{}, map[int]bool{}
	take := func(steps ...*step) {
		for _, s := range steps {
			for ; s != nil && !taken[s]; s = p.includers[s.layer] {
				taken[s], b.steps[s.layer], queue = true, append(b.steps[s.layer], s), append(queue, p.needs[s]...)
			}
		}
	}
	for take(idle...); len(queue) > 0; queue = queue[1:] {
		if m := p.members[queue[0]]; !isAdded[queue[0]] {
			isAdded[queue[0]], b.sources[m.from] = true, append(b.sources[m.from], m.index)
			take(m.from)
			take(m.steps...)
		}
	}
	for _, i := range own {
		b.own[memberKey{p.members[i].from, p.members[i].source()}] = i
	}
	for _, steps := range b.steps {
		slices.SortFunc(steps, byOrder)
	}
	for _, indexes := range b.sources {
		slices.Sort(indexes)
	}
	b.size = len(isAdded)
	return b
}

func upTo(count int) []int {
	numbers := make([]int, count)
	for i := range numbers {
		numbers[i] = i
	}
	return numbers
}

func byOrder(a, b *step) int { return cmp.Compare(a.order, b.order) }

// batches divides the run. It returns nil if one call of the library would cost no more.
func (p *plan) batches() (all []*batch) {
	count := len(p.members)
	if p.isEntangled || count < 3*batchSize {
		return nil
	}
	work := 0
	add := func(own []int, idle []*step) {
		if work < count*count {
			all = append(all, p.batchOf(own, idle))
			work += all[len(all)-1].size * all[len(all)-1].size
		}
	}
	for own := range slices.Chunk(upTo(count), batchSize) {
		add(own, nil)
	}
	for idle := range slices.Chunk(p.idle, batchSize) {
		add(nil, idle)
	}
	if work >= count*count {
		return nil
	}
	return all
}

// runInBatches builds a large layer a few objects at a time. It does nothing unless that surely gives what one run would.
func (b *Build) runInBatches(whole *run, scope *layer) (resources []*Resource, done bool, err error) {
	p := planOf(whole, scope)
	batches := p.batches()
	if batches == nil {
		return nil, false, nil
	}
	type result struct {
		resources []*Resource
		err       error
	}
	build := func(part *batch) (r result) {
		r.resources, r.err = b.runAtOnce(&run{last: whole.last, takes: whole.takes, keepsLocal: whole.keepsLocal, only: part}, scope)
		return r
	}
	// Only the first error counts, so the batches after one that has failed are not built.
	var failed atomic.Int64
	failed.Store(int64(len(batches)))
	results := parallel.Map(upTo(len(batches)), func(i int) (r result) {
		if int64(i) < failed.Load() {
			if r = build(batches[i]); r.err != nil {
				failed.Store(int64(i))
			}
		}
		return r
	})
	byPlace := map[int]*Resource{}
	for i, r := range results {
		if r.err != nil {
			return nil, true, r.err
		}
		for _, resource := range r.resources {
			if place, isOwn := batches[i].own[memberKey{resource.from, resource.Source}]; isOwn && byPlace[place] != nil {
				return nil, false, nil // a step has copied one object's mark to another
			} else if isOwn {
				byPlace[place] = resource
			}
		}
	}
	seen := map[[4]string]int{}
	for _, place := range slices.Sorted(maps.Keys(byPlace)) {
		r := byPlace[place]
		id := [4]string{r.APIVersion, r.Kind, effectiveNamespace(r.Namespace), r.Name}
		if first, isTaken := seen[id]; isTaken { // the library says what is wrong with the two, once it sees both
			err := build(p.batchOf([]int{first, place}, nil)).err
			return nil, err != nil, err
		}
		seen[id], resources = place, append(resources, r)
	}
	return resources, true, nil
}
