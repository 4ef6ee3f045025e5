package ledger

import (
	"slices"
	"strings"
	"testing"
)

func TestEachStageIsOwedBySomeKind(t *testing.T) {
	for stage := range stageCount {
		if !slices.Contains(slices.Concat(owed[:]...), stage) || stage.String() == "" {
			t.Errorf("stage %d has no name, or no kind owes it", stage)
		}
	}
}

func TestAStageWithoutAnOutcomeIsAGap(t *testing.T) {
	for kind := range kindCount {
		if len(owed[kind]) == 0 {
			t.Errorf("kind %d owes nothing", kind)
		}
		for _, forgotten := range owed[kind] {
			part := Open(kind)
			part.Close(Judged("a test"), slices.DeleteFunc(slices.Clone(owed[kind]), func(s Stage) bool { return s == forgotten })...)
			part.Close(Outcome{}, forgotten)
			whole := Open(Embedded)
			whole.Close(Exempt(Foreign), Node)
			whole.Include(part)
			for _, gaps := range [][]Outcome{part.Gaps(), whole.Gaps()} {
				if len(gaps) != 1 || gaps[0].Reason != Internal || !strings.Contains(gaps[0].Detail, forgotten.String()) {
					t.Errorf("kind %d without %s has the gaps %v", kind, forgotten, gaps)
				}
			}
			if part.Close(Refuse("no"), forgotten); len(part.Gaps()) > 0 {
				t.Errorf("kind %d with every stage has the gaps %v", kind, part.Gaps())
			}
		}
	}
}

func TestAnErrorExplainsOnlyWhatItBlocks(t *testing.T) {
	var l Ledger[string]
	blockedOne, skippedOne := l.Open(Embedded, "blocked"), l.Open(Embedded, "skipped")
	blockedOne.Close(Block("it has errors"), Node)
	skippedOne.Close(Skip(Incomplete, "it is in part", "complete it"), Node)
	subjects := func() (names []string) {
		for name := range l.Gaps() {
			names = append(names, name)
		}
		return names
	}
	if got := subjects(); !slices.Equal(got, []string{"blocked", "skipped"}) {
		t.Errorf("the gaps are of %v", got)
	}
	blockedOne.ExplainByError()
	skippedOne.ExplainByError()
	if got := subjects(); !slices.Equal(got, []string{"skipped"}) {
		t.Errorf("with errors shown, the gaps are of %v", got)
	}
}
