// Package digest names content by its hash, so that a result can be found again by what it was computed from.
//
// Digests are for one process, and are never stored.
package digest

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
)

// Sum is the first half of a SHA-256 hash, which is enough to rule out an accidental collision.
type Sum [sha256.Size / 2]byte

// Builder gathers the parts of some content. Different sequences of parts give different sums.
type Builder struct{ data []byte }

// Strings adds some texts.
func (b *Builder) Strings(texts ...string) {
	b.Int(len(texts))
	for _, text := range texts {
		b.Int(len(text))
		b.data = append(b.data, text...)
	}
}

// Int adds a number.
func (b *Builder) Int(n int) { b.data = binary.AppendVarint(b.data, int64(n)) }

// Bool adds a flag.
func (b *Builder) Bool(flag bool) {
	if flag {
		b.Int(1)
	} else {
		b.Int(0)
	}
}

// Add adds the sum of other content.
func (b *Builder) Add(sum Sum) { b.data = append(b.data, sum[:]...) }

// JSON adds a JSON value, whatever the order of its keys.
func (b *Builder) JSON(value any) {
	encoded, err := json.Marshal(value)
	if err != nil {
		panic(err) // the parser admits only values that encode
	}
	b.Int(len(encoded))
	b.data = append(b.data, encoded...)
}

// Sum returns the digest of what has been added.
func (b *Builder) Sum() Sum {
	whole := sha256.Sum256(b.data)
	return Sum(whole[:len(Sum{})])
}

// Of returns the digest of some texts.
func Of(texts ...string) Sum {
	var b Builder
	b.Strings(texts...)
	return b.Sum()
}
