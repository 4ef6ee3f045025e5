package ledger

import (
	"fmt"
	"iter"
	"slices"
)

// Account is what one subject still owes, and where it fell short. The zero value is that of an object on which nothing has run.
// It is a value, so that it can be kept with a result.
type Account struct {
	kind   Kind
	closed uint16 // a bit for each stage
	// shortfalls has the first outcome for each reason, since later stages often fail for the cause that stopped an earlier one.
	shortfalls []Outcome
}

// Open returns the account of a subject that owes every stage of its kind.
func Open(kind Kind) Account { return Account{kind: kind} }

// Close records how some stages ended. The zero outcome leaves them owed.
func (a *Account) Close(ended Outcome, stages ...Stage) {
	if ended.state == notRun {
		return
	}
	for _, stage := range stages {
		a.closed |= 1 << stage
	}
	if ended.IsSkipped() {
		a.note(ended)
	}
}

func (a *Account) note(shortfall Outcome) {
	isAlike := func(known Outcome) bool { return known.Reason == shortfall.Reason && known.state == shortfall.state }
	if !slices.ContainsFunc(a.shortfalls, isAlike) {
		a.shortfalls = append(slices.Clip(a.shortfalls), shortfall)
	}
}

// Merge adds what another account of the same subject has closed.
func (a *Account) Merge(other Account) {
	a.closed |= other.closed
	for _, shortfall := range other.shortfalls {
		a.note(shortfall)
	}
}

// Include makes the gaps of a part, such as a generated object or an embedded text, those of its whole.
func (a *Account) Include(part Account) {
	for _, gap := range part.withOwed() {
		a.note(gap)
	}
}

// ExplainByError drops the stages that were blocked, once the report shows an error of the subject which says why.
func (a *Account) ExplainByError() {
	a.shortfalls = slices.DeleteFunc(slices.Clone(a.shortfalls), func(o Outcome) bool { return o.state == blocked })
}

// withOwed returns the shortfalls, and one for a stage that nothing has closed, which is a fault of capi-ls.
func (a *Account) withOwed() []Outcome {
	for _, stage := range owed[a.kind] {
		if a.closed&(1<<stage) == 0 {
			return append(slices.Clip(a.shortfalls), Fail(fmt.Errorf("the stage %q did not run", stage)))
		}
	}
	return a.shortfalls
}

// Gaps returns what was not checked, once for each reason. A blocked stage counts only if nothing else is missing.
func (a *Account) Gaps() []Outcome {
	gaps := a.withOwed()
	if len(gaps) > 1 {
		return slices.DeleteFunc(slices.Clone(gaps), func(o Outcome) bool { return o.state == blocked })
	}
	return gaps
}

// Ledger holds an account for each subject of one run. The zero value is ready. It is for one goroutine.
type Ledger[Subject any] struct{ entries []*entry[Subject] }

type entry[Subject any] struct {
	subject Subject
	account Account
}

// Open enters a subject, before anything decides whether it matters.
func (l *Ledger[Subject]) Open(kind Kind, subject Subject) *Account {
	e := &entry[Subject]{subject, Open(kind)}
	l.entries = append(l.entries, e)
	return &e.account
}

// Gaps returns all that was not checked, in the order in which the subjects were entered.
func (l *Ledger[Subject]) Gaps() iter.Seq2[Subject, Outcome] {
	return func(yield func(Subject, Outcome) bool) {
		for _, e := range l.entries {
			for _, gap := range e.account.Gaps() {
				if !yield(e.subject, gap) {
					return
				}
			}
		}
	}
}
