package ledger

// Reason is why something was skipped. Its text is part of the JSON report and of the settings, and never changes.
type Reason string

// The reasons. Reasons says what each means.
const (
	NoCRD           Reason = "no-crd"
	OtherRelease    Reason = "other-release"
	Template        Reason = "template"
	NotTaken        Reason = "branch"
	NotSimulated    Reason = "not-simulated"
	PartlySimulated Reason = "partly-simulated"
	Incomplete      Reason = "incomplete"
	Unreadable      Reason = "unreadable"
	Excluded        Reason = "excluded"
	Outside         Reason = "outside"
	Encrypted       Reason = "encrypted"
	DeadRule        Reason = "dead-rule"
	NotCompared     Reason = "not-compared"
	Remote          Reason = "remote"
	Plugin          Reason = "plugin"
	NotBuilt        Reason = "not-built"
	Nested          Reason = "nested"
	EmbeddedText    Reason = "embedded-text"
	Internal        Reason = "internal-error"
)

// Words describe a reason. A report counts the Noun and goes on with Rest, and the manual has the Meaning.
type Words struct{ Noun, Rest, Meaning string }

// Reasons has the words for every reason.
var Reasons = map[Reason]Words{
	NoCRD: {"object", " without a CRD", "An object whose CRD is not known"},
	OtherRelease: {"object", " held to another release's CRD",
		"An object that was checked without the CRDs of the release that you stated"},
	Template:        {"template", "", "A file that another tool must render first"},
	NotTaken:        {"chart branch", " not reached", "A branch of a chart that no release takes, and for which no values were found"},
	NotSimulated:    {"Cluster", " not simulated", "What a Cluster generates, when its class is absent or it has errors"},
	PartlySimulated: {"Cluster", " simulated in part", "Some of what a Cluster generates, as when a runtime extension patches it"},
	Incomplete:      {"incomplete object", "", "The later steps for a part of an object, or for one that an error has stopped"},
	Unreadable:      {"unreadable part", "", "A document with a syntax error or a mistaken header, or past a limit"},
	Excluded:        {"excluded path", "", "A path that you named and the settings leave out"},
	Outside:         {"path", " outside the repository", "A link, a setting or an entry of a build that leads out of the repository"},
	Encrypted:       {"encrypted file", "", "Values that SOPS hides, or a file that SOPS or git-crypt hides whole"},
	DeadRule:        {"mistake", " in a rule pack", "An entry of your own pack that names what no object can have"},
	NotCompared:     {"path", " not compared with the base", "A path or an object whose state before the change is not known"},
	Remote:          {"remote resource", " not fetched", "A URL in a kustomization, or a chart that is not in the cache"},
	Plugin:          {"plugin", " not run", "A step of a build that takes a program"},
	NotBuilt:        {"part", " left out of a build", "An entry or a template that fails, or values that cannot be seen"},
	Nested:          {"nested manifest", "", "A manifest inside another object or a script, which may be changed before it is applied"},
	EmbeddedText:    {"object", " with a text that was not read", "A script or a file inside a field that could not be judged"},
	Internal:        {"internal error", "", "Something on which capi-ls failed. The exit code is 2"},
}
