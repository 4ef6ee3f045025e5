// Package ledger says how a stage of the check ended: checked, refused, or skipped with a reason and a remedy.
//
// It knows nothing of the stages.
package ledger

import "fmt"

// State is how a stage ended. The zero value is none of the states, so a stage that forgets to say is caught.
type State int

// The states.
const (
	// Checked means that the stage ran, and a cluster would accept what it was given.
	Checked State = iota + 1
	// Refused means that the stage ran, and found why a cluster would not.
	Refused
	// Skipped means that the stage could not tell.
	Skipped
)

// Reason is why something was skipped. Its text is part of the JSON report, and never changes.
type Reason string

// The reasons.
const (
	NoCRD           Reason = "no-crd"
	Template        Reason = "template"
	NotSimulated    Reason = "not-simulated"
	PartlySimulated Reason = "partly-simulated"
	Incomplete      Reason = "incomplete"
	Unreadable      Reason = "unreadable"
	Excluded        Reason = "excluded"
	Encrypted       Reason = "encrypted"
	// OtherRelease is an object that was checked against the CRD of a newer Cluster API than the management cluster runs.
	OtherRelease Reason = "other-release"
	// NotCompared is a file whose state before the change cannot be known.
	NotCompared Reason = "not-compared"
	// Remote and Plugin are entries of a build that take the network or a program. NotBuilt is any other that is left out.
	Remote   Reason = "remote"
	Plugin   Reason = "plugin"
	NotBuilt Reason = "not-built"
	// Internal is a failure of capi-ls itself.
	Internal Reason = "internal-error"
)

// Outcome is the end of one stage for one input.
type Outcome struct {
	State State
	// Reason and Remedy are set when the stage was skipped. The remedy is an instruction, such as "add it to the workspace".
	Reason Reason
	Remedy string
	// Detail says why the input was skipped or refused, as a clause that can follow "since".
	Detail string
}

// Check returns the outcome of a stage that found nothing wrong.
func Check() Outcome { return Outcome{State: Checked} }

// Refuse returns the outcome of a stage that a cluster would not get past.
func Refuse(format string, args ...any) Outcome {
	return Outcome{State: Refused, Detail: fmt.Sprintf(format, args...)}
}

// Skip returns the outcome of a stage that could not tell.
func Skip(reason Reason, detail, remedy string) Outcome {
	return Outcome{State: Skipped, Reason: reason, Detail: detail, Remedy: remedy}
}

// Fail returns the outcome of a stage in which capi-ls itself went wrong.
func Fail(cause error) Outcome {
	return Skip(Internal, cause.Error(), "report this to capi-ls's maintainers")
}

// IsChecked reports whether the stage ran and found nothing wrong.
func (o Outcome) IsChecked() bool { return o.state() == Checked }

// IsRefused reports whether the stage ran and found something wrong.
func (o Outcome) IsRefused() bool { return o.state() == Refused }

// IsSkipped reports whether the stage could not tell.
func (o Outcome) IsSkipped() bool { return o.state() == Skipped }

func (o Outcome) state() State {
	if o.State == 0 {
		panic("a stage ended without an outcome")
	}
	return o.State
}
