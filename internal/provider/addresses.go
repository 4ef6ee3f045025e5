package provider

import (
	"math"
	"math/big"
	"net/netip"
	"slices"
	"strings"

	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"

	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

// addressRange includes both of its ends.
type addressRange struct{ first, last netip.Addr }

// rangesOf reads an address, a CIDR range or two addresses joined by "-", or a list of them. It leaves out what is none of those.
// The result is in order, and no two of its ranges overlap.
func rangesOf(value ref.Val) (merged []addressRange) {
	var ranges []addressRange
	manifest.Walk(jsonOf(value), nil, func(_ manifest.Path, item any) {
		if parsed, isRange := parseRange(manifest.String(item, nil)); isRange {
			ranges = append(ranges, parsed)
		}
	})
	slices.SortFunc(ranges, func(a, b addressRange) int { return a.first.Compare(b.first) })
	for _, r := range ranges {
		if last := len(merged) - 1; last < 0 || merged[last].last.Less(r.first) {
			merged = append(merged, r)
		} else if merged[last].last.Less(r.last) {
			merged[last].last = r.last
		}
	}
	return merged
}

func parseRange(written string) (addressRange, bool) {
	if prefix, err := netip.ParsePrefix(written); err == nil {
		end := prefix.Addr().AsSlice()
		for bit := prefix.Bits(); bit < len(end)*8; bit++ {
			end[bit/8] |= 0x80 >> (bit % 8)
		}
		last, _ := netip.AddrFromSlice(end)
		return addressRange{prefix.Masked().Addr(), last}, true
	}
	from, to, isPair := strings.Cut(written, "-")
	if !isPair {
		to = from
	}
	first, firstErr := netip.ParseAddr(from)
	last, lastErr := netip.ParseAddr(to)
	return addressRange{first, last}, firstErr == nil && lastErr == nil && first.Is4() == last.Is4() && !last.Less(first)
}

// without returns what is left of some ranges when others are taken out. Both lists are as rangesOf gives them.
func without(ranges, taken []addressRange) (left []addressRange) {
	for _, r := range ranges {
		for len(taken) > 0 && taken[0].last.Less(r.first) {
			taken = taken[1:]
		}
		isLeft := true
		for _, hole := range taken {
			if r.last.Less(hole.first) {
				break
			}
			if r.first.Less(hole.first) {
				left = append(left, addressRange{r.first, hole.first.Prev()})
			}
			if isLeft = hole.last.Less(r.last); !isLeft {
				break
			}
			r.first = hole.last.Next()
		}
		if isLeft {
			left = append(left, r)
		}
	}
	return left
}

// addressesWithout gives the ranges that are left, each as two addresses joined by "-".
func addressesWithout(args ...ref.Val) ref.Val {
	written := []string{}
	for _, r := range without(rangesOf(args[0]), rangesOf(args[1])) {
		written = append(written, r.first.String()+"-"+r.last.String())
	}
	return types.DefaultTypeAdapter.NativeToValue(written)
}

// sharedAddress gives the first address that both arguments hold, or "".
func sharedAddress(args ...ref.Val) ref.Val {
	ranges := rangesOf(args[0])
	if shared := without(ranges, without(ranges, rangesOf(args[1]))); shared != nil {
		return types.String(shared[0].first.String())
	}
	return types.String("")
}

// addressCount stops at the largest 32-bit number, so that arithmetic on an IPv6 range cannot overflow.
func addressCount(args ...ref.Val) ref.Val {
	count := new(big.Int)
	for _, r := range rangesOf(args[0]) {
		count.Add(count, new(big.Int).SetBytes(r.last.AsSlice())).Sub(count, new(big.Int).SetBytes(r.first.AsSlice())).Add(count, big.NewInt(1))
	}
	if count.Cmp(big.NewInt(math.MaxInt32)) > 0 {
		return types.Int(math.MaxInt32)
	}
	return types.Int(count.Int64())
}
