package kubeflags

import (
	"fmt"
	"math/bits"
	"strconv"
	"strings"
)

// Minors is a set of Kubernetes 1.x releases, each named by its x.
type Minors uint64

// Has reports whether a minor is in the set.
func (m Minors) Has(minor int) bool { return minor >= 0 && m>>minor&1 == 1 }

// With returns the set with one more minor.
func (m Minors) With(minor int) Minors { return m | 1<<minor }

// First returns the oldest minor of a set that is not empty.
func (m Minors) First() int { return bits.TrailingZeros64(uint64(m)) }

// Last returns the newest minor, or -1 for the empty set.
func (m Minors) Last() int { return bits.Len64(uint64(m)) - 1 }

// before returns the minors that are older than one.
func (m Minors) before(minor int) Minors { return m & (1<<minor - 1) }

// Range describes a set without gaps to a reader: "1.29 to 1.31". It does not claim to know what lies beyond the covered minors.
func (m Minors) Range() string {
	first, last := m.First(), m.Last()
	isOld, isCurrent := first <= Covered().First(), last == Covered().Last()
	switch {
	case last < Covered().First():
		return fmt.Sprintf("before 1.%d", Covered().First())
	case isOld && isCurrent:
		return fmt.Sprintf("1.%d to 1.%d, all that capi-ls knows", Covered().First(), last)
	case isOld:
		return fmt.Sprintf("up to 1.%d", last)
	case isCurrent:
		return fmt.Sprintf("from 1.%d", first)
	case first == last:
		return fmt.Sprintf("1.%d", first)
	}
	return fmt.Sprintf("1.%d to 1.%d", first, last)
}

// String writes the set as the table has it: "26-30,33".
func (m Minors) String() string {
	var runs []string
	for m != 0 {
		first := m.First()
		last := first
		for m.Has(last + 1) {
			last++
		}
		run := strconv.Itoa(first)
		if last > first {
			run += "-" + strconv.Itoa(last)
		}
		runs, m = append(runs, run), m&^m.before(last+1)
	}
	return strings.Join(runs, ",")
}

func parseMinors(written string) (m Minors, err error) {
	for run := range strings.SplitSeq(written, ",") {
		from, to, isRange := strings.Cut(run, "-")
		if !isRange {
			to = from
		}
		first, firstErr := strconv.Atoi(from)
		last, lastErr := strconv.Atoi(to)
		if firstErr != nil || lastErr != nil {
			return 0, fmt.Errorf("%q is not a list of minors", written)
		}
		for minor := first; minor <= last; minor++ {
			m = m.With(minor)
		}
	}
	return m, nil
}
