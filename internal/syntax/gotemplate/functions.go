package gotemplate

import (
	"fmt"
	"maps"
	"reflect"
	"regexp/syntax"
	"slices"
	"strings"
	"sync"
	"text/template"

	"github.com/Masterminds/sprig/v3"

	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
)

// maxValue bounds the bytes and items in what one function returns.
const maxValue = 512 << 10

func set(names ...string) map[string]bool {
	members := map[string]bool{}
	for _, name := range names {
		members[name] = true
	}
	return members
}

var (
	mutating = set("set", "unset", "merge", "mustMerge", "mergeOverwrite", "mustMergeOverwrite")
	// unrepeatable functions are not run: their results are unknown, and some take seconds.
	unrepeatable = set("randInt", "shuffle", "ago", "bcrypt", "htpasswd", "derivePassword", "encryptAES",
		"genPrivateKey", "genCA", "genCAWithKey", "genSelfSignedCert", "genSelfSignedCertWithKey",
		"genSignedCert", "genSignedCertWithKey")
	// multiplying functions can return as much as the product of their arguments' sizes, or take that long.
	multiplying = set("repeat", "join", "wrapWith", "trimAll", "trimall")
	// lookups return one of their arguments, a part of one or a fact about one, in the same time whatever its size.
	lookups = set("get", "hasKey", "dig", "default", "empty", "coalesce", "ternary", "first", "last",
		"kindIs", "kindOf", "typeIs")
	// fixed builtins of text/template return nothing larger than their arguments.
	fixed = []string{"and", "or", "not", "len", "index", "call", "eq", "ne", "lt", "le", "gt", "ge"}
)

var functions = sync.OnceValue(func() template.FuncMap {
	all := template.FuncMap{
		"print": fmt.Sprint, "printf": fmt.Sprintf, "println": fmt.Sprintln,
		"html": template.HTMLEscaper, "js": template.JSEscaper, "urlquery": template.URLQueryEscaper,
	}
	maps.Copy(all, sprig.HermeticTxtFuncMap())
	// Sprig's two follow Go's random map order. Any order is right, and a fixed one renders the same bytes each time.
	all["keys"] = func(dicts ...map[string]any) []string {
		keys := []string{}
		for _, dict := range dicts {
			keys = append(keys, manifest.Keys(dict)...)
		}
		return keys
	}
	all["values"] = func(dict map[string]any) []any {
		values := []any{}
		for _, key := range manifest.Keys(dict) {
			values = append(values, dict[key])
		}
		return values
	}
	return all
})

var functionNames = sync.OnceValue(func() map[string]any {
	names := maps.Clone(functions())
	for _, name := range fixed {
		names[name] = true
	}
	return names
})

// FunctionNames returns the functions that a patch's template may call, in order.
func FunctionNames() []string { return slices.Sorted(maps.Keys(functionNames())) }

// guarded returns a function that counts its work on a meter, and stops the run before it builds too much.
// It returns nil for text/template's builtins.
func guarded(name string, m *meter) any {
	original, ok := functions()[name]
	if !ok {
		return nil
	}
	if unrepeatable[name] {
		standIn := placeholder.StandIn("<" + name + ">")
		return func(...any) string { return standIn }
	}
	return guard{meter: m, largest: maxValue, callSteps: stepsPerCall}.wrap(name, original)
}

// extraSteps returns the work of the functions that do much more than read their arguments and write their result.
func extraSteps(name string, args []reflect.Value) int {
	switch {
	case isRegex(name, args):
		const stepsToCompile = 4 // for each instruction of the pattern
		return int(regexSteps(args[0].String()) * float64(stepsToCompile+args[1].Len()/bytesPerStep))
	case name == "uniq" || name == "mustUniq":
		given := measure(args[0])
		return lengthOf(args[0].Interface()) * given.steps() / 4
	case name == "without" || name == "mustWithout":
		return measure(args[0]).steps() * args[1].Len()
	case strings.HasPrefix(name, "semver"): // versions are parsed with regular expressions
		return 50 + 4*(measure(args[0]).bytes+measure(args[len(args)-1]).bytes)
	case strings.HasSuffix(name, "romJson"):
		return args[0].Len()
	}
	return 0
}

func isRegex(name string, args []reflect.Value) bool {
	return len(args) > 1 && (strings.HasPrefix(name, "regex") || strings.HasPrefix(name, "mustRegex"))
}

// expected estimates the most that a call can build, if that can be much more than its arguments.
func expected(name string, args []reflect.Value) float64 {
	switch {
	case name == "seq" || name == "untilStep":
		var bounds []float64
		for _, arg := range args {
			if arg.CanInt() {
				bounds = append(bounds, float64(arg.Int()))
				continue
			}
			for _, item := range arg.Seq2() {
				bounds = append(bounds, float64(item.Int()))
			}
		}
		return 32 * (slices.Max(append(bounds, 0)) - slices.Min(append(bounds, 0)))
	case name == "printf":
		// A width pads each item of a list.
		format, given := args[0].String(), measure(args[1])
		return printfWidth(format)*float64(given.items) + float64((1+strings.Count(format, "%["))*given.total())
	case name == "indent" || name == "nindent":
		return magnitude(args[0]) * float64(1+strings.Count(args[1].String(), "\n"))
	case name == "replace":
		return float64(strings.Count(args[2].String(), args[0].String())) * magnitude(args[1])
	case strings.HasPrefix(name, "split"):
		return 4 * bytesPerItem * float64(strings.Count(args[len(args)-1].String(), args[0].String()))
	case isRegex(name, args):
		replacement := magnitude(args[len(args)-1]) * float64(strings.Count(name, "Replace"))
		return float64(args[1].Len()) * max(regexSteps(args[0].String()), replacement)
	case name == "until":
		return 32 * magnitude(args[0])
	case multiplying[name]:
		// Of three arguments, the last two are the text and what is put into it.
		return magnitude(args[len(args)-2]) * magnitude(args[len(args)-1])
	}
	return 0
}

// regexSteps is the most work that a pattern does for each byte of the text.
func regexSteps(pattern string) float64 {
	const longest = 64 << 10
	if len(pattern) > longest {
		return mostExpected
	}
	parsed, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		return 0
	}
	program, _ := syntax.Compile(parsed.Simplify()) // it never fails
	return float64(len(program.Inst))
}

// printfWidth adds up a format's numbers, which bound its padding.
func printfWidth(format string) (total float64) {
	number := 0.0
	for _, c := range format + " " {
		switch {
		case '0' <= c && c <= '9':
			number = min(10*number+float64(c-'0'), 1e6) // fmt's own limit
		case c == '*':
			total += 1e6
		default:
			total, number = total+number, 0
		}
	}
	return total
}

func magnitude(value reflect.Value) float64 {
	if value.CanInt() {
		return max(float64(value.Int()), -float64(value.Int()))
	}
	return float64(measure(value).total())
}
