package ledger

// Kind is a sort of subject.
type Kind uint8

// The kinds of subject.
const (
	// Object is one that is written in a file, or that a build gives.
	Object Kind = iota
	File
	// Document is a part of a file that is, or was meant to be, a manifest.
	Document
	// Entry is one that a build was asked to use, such as a resource of a kustomization or the values of a release.
	Entry
	// Branch is one of a chart's conditions or loops.
	Branch
	// Generated is an object that the topology controller makes for a Cluster.
	Generated
	// Embedded is a text inside a field, such as a script.
	Embedded
	// Change is a file that differs between the two sides of a diff.
	Change
	kindCount
)

// Stage is one step of the check.
type Stage uint8

// The stages, in the order in which they run.
const (
	Read Stage = iota
	Classify
	Build
	Schema
	Webhook
	Provider
	Policy
	Topology
	Node
	Upgrade
	Update
	Compare
	stageCount
)

var stageNames = [stageCount]string{
	"read", "classify", "build", "schema", "webhook", "provider", "policy", "topology", "node", "upgrade", "update", "compare",
}

func (s Stage) String() string { return stageNames[s] }

// owed says which stages each kind of subject must go through.
var owed = [kindCount][]Stage{
	File:      {Read, Classify},
	Document:  {Classify},
	Entry:     {Build},
	Branch:    {Build},
	Object:    {Schema, Webhook, Provider, Policy, Topology, Node, Upgrade, Update},
	Generated: {Schema, Webhook, Provider, Policy, Topology},
	Embedded:  {Node},
	Change:    {Compare},
}
