package provider

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
)

func TestAddressRangesAgreeWithSets(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	some := func() (ref.Val, map[int]bool) {
		written, set := []string{"no address", "10.0.0.9-10.0.0.1"}, map[int]bool{}
		for range random.IntN(4) {
			first := random.IntN(60)
			last := first + random.IntN(12)
			if random.IntN(3) == 0 {
				written, first, last = append(written, fmt.Sprintf("10.0.0.%d/29", first)), first&^7, first|7
			} else {
				written = append(written, fmt.Sprintf("10.0.0.%d-10.0.0.%d", first, last))
			}
			for ; first <= last; first++ {
				set[first] = true
			}
		}
		return types.DefaultTypeAdapter.NativeToValue(written), set
	}
	for range 500 {
		a, inA := some()
		b, inB := some()
		left, shared := 0, ""
		for n := 80; n >= 0; n-- {
			if inA[n] && inB[n] {
				shared = fmt.Sprint("10.0.0.", n)
			} else if inA[n] {
				left++
			}
		}
		if addressCount(addressesWithout(a, b)) != types.Int(left) || sharedAddress(a, b) != types.String(shared) {
			t.Fatalf("%v and %v: want %d left, and %q shared", a, b, left, shared)
		}
	}
	if count := addressCount(types.String("fd00::/64")); count != types.Int(1<<31-1) {
		t.Errorf("an IPv6 subnet counts as %v", count)
	}
}
