package analysis

import "sync"

// memo computes a value once for each key.
type memo[K comparable, V any] struct {
	mutex   sync.Mutex
	entries map[K]*memoEntry[V]
}

type memoEntry[V any] struct {
	mutex    sync.Mutex
	value    V
	computed bool

	// The memo's mutex guards the rest. used is cleared by each sweep, and swept marks an entry that has outlasted one.
	used, swept bool
	idleTrims   int
}

// get returns the value for key, and waits if another goroutine is computing it. After a panic, the next call computes it again.
func (m *memo[K, V]) get(key K, compute func() V) V {
	entry := m.entry(key)
	entry.mutex.Lock()
	defer entry.mutex.Unlock()
	if !entry.computed {
		entry.value = compute()
		entry.computed = true
	}
	return entry.value
}

func (m *memo[K, V]) entry(key K) *memoEntry[V] {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	entry := m.entries[key]
	if entry == nil {
		if m.entries == nil {
			m.entries = map[K]*memoEntry[V]{}
		}
		entry = &memoEntry[V]{}
		m.entries[key] = entry
	}
	entry.used, entry.idleTrims = true, 0
	return entry
}

func (m *memo[K, V]) sweep() {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	for key, entry := range m.entries {
		if !entry.used {
			delete(m.entries, key)
		}
		entry.used, entry.swept = false, true
	}
}

// maxIdleTrims is how many edits an entry outlasts unused, unless a sweep has found it needed.
const maxIdleTrims = 8

func (m *memo[K, V]) trim() {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	for key, entry := range m.entries {
		if entry.idleTrims++; !entry.swept && entry.idleTrims > maxIdleTrims {
			delete(m.entries, key)
		}
	}
}
