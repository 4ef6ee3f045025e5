// Package secret has the one table of what is a credential: by the name of a field, a variable or a placeholder, and by its form
// inside a longer text. It can also disguise one, so that a second build shows every place that it reaches.
//
// It knows nothing of objects, builds or output.
package secret

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
)

// likelihood is how surely a name stands for a credential.
type likelihood int

const (
	no likelihood = iota
	// possible is a name such as key, which mostly stands for something else.
	possible
	// likely is a name such as secret, which in an API is the name of a Secret.
	likely
	sure
)

// lastWords gives what a name stands for by the words that it ends in. Two words count before one.
var lastWords = map[string]likelihood{
	"password": sure, "passwd": sure, "pass": sure, "pwd": sure, "passphrase": sure, "htpasswd": sure, "token": sure, "psk": sure,
	"apikey": sure, "api key": sure, "access key": sure, "secret key": likely, "private key": sure, "certificate key": sure,
	"auth key": sure, "authkey": sure, "license key": sure, "activation key": sure, "account key": sure, "shared key": sure,
	"client secret": sure, "credential secret": likely, "encryption secret": sure, "shared secret": sure, "token secret": likely,
	"passwords": likely, "secret": likely, "secrets": likely, "credential": likely, "credentials": likely, "creds": likely,
	"key": possible, "auth": possible, "authorization": possible, "kubeconfig": possible, "dockerconfigjson": sure,
	"existing secret": no, "pull secret": possible, "pull secrets": no, "public key": no, "pub key": no, "authorized key": no,
}

// encodings say how a value is written, and not what it is.
var encodings = []string{"b64", "base64", "encoded", "b64encoded", "data", "value", "hash", "plain", "string", "json", "content"}

// descriptions end the name of something that only points to a credential, or says something about one.
var descriptions = []string{
	"name", "names", "namespace", "ref", "kind", "type", "path", "file", "dir", "enabled", "ttl", "mode", "host", "endpoint", "version",
	"arn", "ip", "ips", "cidr", "subnet", "subnets", "network", "dns", "user", "username", "create", "size",
}

var wordPattern = regexp.MustCompile(`[A-Z]?[a-z]+\d*|[A-Z][A-Z\d]*|\d+`)

// wordsOf splits a name in any of the usual styles, less the words for its encoding.
func wordsOf(name string) (words []string) {
	for _, word := range wordPattern.FindAllString(afterAcronym.ReplaceAllString(name, "${1}_$2"), -1) {
		if word = strings.ToLower(word); !slices.Contains(encodings, word) {
			if word = strings.TrimRight(word, "0123456789"); word != "" {
				words = append(words, word)
			}
		}
	}
	return words
}

var afterAcronym = regexp.MustCompile(`([A-Z])([A-Z][a-z])`)

// known keeps the likelihood of each name, since every field of every printed object is asked about.
var known sync.Map

func likelihoodOf(name string) likelihood {
	if found, isKnown := known.Load(name); isKnown {
		return found.(likelihood)
	}
	found, words := no, wordsOf(name)
	for _, length := range []int{1, 2} {
		if entry, isListed := lastWords[strings.Join(words[max(0, len(words)-length):], " ")]; isListed {
			found = entry
		}
	}
	if found == no && len(words) > 0 && gluedEnd.MatchString(words[len(words)-1]) {
		found = sure
	}
	known.Store(strings.Clone(name), found)
	return found
}

var (
	gluedEnd        = regexp.MustCompile(`.(password|passwd|token|secret)$`)
	placeholderName = regexp.MustCompile(`(?:^|\$\{?\s*)(\w+)`)
	// anywhere are the words that make a placeholder's value a credential wherever they stand in its name.
	anywhere = regexp.MustCompile(
		`(?i)secret|passw|passphrase|token|credential|private|b64|base64|kubeconfig|(^|_)(pass|pwd|auth|[a-z]*key)($|_)`)
	isPublic = regexp.MustCompile(`(?i)public|pub_?key|authorized|(^|_)ca_?(cert|bundle)`)
)

// IsPlaceholder reports whether a placeholder's name says that its value is a credential. People keep a value out of their files for
// that very reason, so a weaker sign counts than in a field's name.
// It also takes a whole expression, such as ${A:=${DB_PASS}}, and then answers for every name in it.
func IsPlaceholder(expression string) bool {
	return slices.ContainsFunc(placeholderName.FindAllStringSubmatch(expression, -1), func(match []string) bool {
		name, words := match[1], wordsOf(match[1])
		isDescription := len(words) > 0 && slices.Contains(descriptions, words[len(words)-1])
		return likelihoodOf(name) >= likely || anywhere.MatchString(name) && !isDescription && !isPublic.MatchString(name)
	})
}

// IsName reports whether a key that an author has chosen, for a chart's value or a class's variable, names a credential.
func IsName(key string) bool { return likelihoodOf(key) >= likely }

// NamesSomething reports whether a field holds the name of an object, or of a key in one.
func NamesSomething(key string) bool {
	words := wordsOf(key)
	return len(words) > 0 && slices.Contains([]string{"name", "namespace", "secret", "secrets", "ref"}, words[len(words)-1]) &&
		likelihoodOf(key) != sure
}

var (
	// harmless is a value that is no credential whatever its name: a switch, a path, a public key, or one that is filled in later.
	harmless = regexp.MustCompile(`^(?:(?i:true|false|yes|no|none|null)|""|''|/(?:etc|var|run|opt|usr|home|root|tmp|srv|dev)/\S*|arn:\S+|` +
		`\$[({].*|\$[A-Z_]+|\{\{.*|<[\w -]+>|(?:ssh|ecdsa)-[\w-]+ AAAA(?s:.*)|` +
		`-----BEGIN (?:CERTIFICATE|PUBLIC KEY)-----[^-]*-----END [A-Z ]+-----\s*)$`)
	encodedBytes = regexp.MustCompile(`^(?:[\w+/-]{20,}={0,2}|[0-9a-f]{32,})$`)
	// words is a name or a path, which has none of the mixed case and digits of generated bytes.
	plainWords = regexp.MustCompile(`^(?:[A-Za-z_/-]*|(?:[a-z0-9]{1,20}[_/-])*[a-z0-9]{1,20})$`)
)

// IsHarmless reports whether a value is no credential, whatever names it.
func IsHarmless(value string) bool {
	return value == "" || harmless.MatchString(value) || placeholder.IsWhollyUnknown(value)
}

// Naming says who has named the keys of a value.
type Naming likelihood

const (
	// ByAPI are the fields of an object, where one named secret holds the name of a Secret.
	ByAPI = Naming(sure)
	// ByAuthor are a chart's values and a class's variables.
	ByAuthor = Naming(likely)
)

// Holds reports whether a whole value is a credential by its key.
func (n Naming) Holds(key, value string) bool {
	found := likelihoodOf(key)
	return found != no && !IsHarmless(value) && (found >= likelihood(n) || encodedBytes.MatchString(value) && !plainWords.MatchString(value))
}
