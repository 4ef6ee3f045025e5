// Package ledger makes "checked" something that is earned. Whoever discovers a subject opens an account for it, which owes the stages
// of its kind. Only an outcome closes a stage, and whatever was skipped or is still owed at the end is a gap.
//
// It knows nothing of what the stages do.
package ledger

import "fmt"

// state is how a stage ended.
type state uint8

const (
	notRun state = iota
	checked
	refused
	skipped
	// blocked is skipped because of an error in the subject itself.
	blocked
)

// Exemption is why a stage has nothing to judge.
type Exemption string

// The exemptions.
const (
	Foreign   Exemption = "it belongs to another project"
	OtherKind Exemption = "the stage is for other kinds"
	// NoJudge is a subject for which the cluster has no policy, no provider's rules are known, or no format is.
	NoJudge   Exemption = "nothing is known to judge it"
	Elsewhere Exemption = "it is judged as a part of another subject"
	NotAsked  Exemption = "no base or Kubernetes version was given"
	Unchanged Exemption = "it is unchanged"
	Created   Exemption = "it is new"
)

// Outcome is the end of one stage for one subject. The zero value means that the stage has not run.
type Outcome struct {
	state state
	// Reason and Remedy are set when the stage was skipped. The remedy is an instruction, such as "add it to the workspace".
	Reason Reason
	Remedy string
	// Detail says why the subject was skipped, refused or exempt, as a clause that can follow "since", or else names its judge.
	Detail string
}

// Judged returns the outcome of a stage whose judge, such as a CRD or a webhook, has run.
func Judged(judge string) Outcome { return Outcome{state: checked, Detail: judge} }

// Exempt returns the outcome of a stage that has nothing to judge.
func Exempt(why Exemption) Outcome { return Outcome{state: checked, Detail: string(why)} }

// Refuse returns the outcome of a stage that a cluster would not get past.
func Refuse(format string, args ...any) Outcome {
	return Outcome{state: refused, Detail: fmt.Sprintf(format, args...)}
}

// Skip returns the outcome of a stage that could not tell.
func Skip(reason Reason, detail, remedy string) Outcome {
	return Outcome{state: skipped, Reason: reason, Detail: detail, Remedy: remedy}
}

// Block returns the outcome of a stage that an error in the subject keeps from running. It is a gap unless that error is shown.
func Block(detail string) Outcome {
	return Outcome{state: blocked, Reason: Incomplete, Detail: detail, Remedy: "correct its errors"}
}

// Fail returns the outcome of a stage in which capi-ls itself went wrong.
func Fail(cause error) Outcome {
	return Skip(Internal, cause.Error(), "report this to capi-ls's maintainers")
}

// IsChecked reports whether the stage ran, or was not needed, and does not stop the later ones.
func (o Outcome) IsChecked() bool { return o.state == checked }

// IsRefused reports whether the stage ran and found something wrong.
func (o Outcome) IsRefused() bool { return o.state == refused }

// IsSkipped reports whether the stage could not tell, or has not run.
func (o Outcome) IsSkipped() bool { return !o.IsChecked() && !o.IsRefused() }
