package placeholder

import (
	"hash/fnv"
	"regexp"
	"strings"
	"sync"
)

// A stand-in is a short DNS label, so it is valid nearly everywhere, and survives being copied into generated names.
const (
	standInLength = 10
	versionPrefix = "v1.33.987+"
)

// StandInPattern is the regular expression of a stand-in.
const StandInPattern = `(?i:(?:v?1\.33\.987[+_-])?(zq[a-z]{6}qz))`

var (
	standIn = regexp.MustCompile(StandInPattern)
	// expressions inverts the hash in StandIn.
	expressions sync.Map
)

// StandIn returns the text that stands for an expression whose value is unknown. Equal expressions get equal text.
func StandIn(expression string) string {
	hash := fnv.New64a()
	_, _ = hash.Write([]byte(expression))
	label := []byte("zq......qz")
	for i, sum := 2, hash.Sum64(); i < standInLength-2; i, sum = i+1, sum/26 {
		label[i] = 'a' + byte(sum%26)
	}
	expressions.LoadOrStore(string(label), strings.Clone(expression))
	return string(label)
}

// VersionStandIn returns a valid semantic version that stands for the unknown text s.
func VersionStandIn(s string) string { return versionPrefix + StandIn(Restore(s)) }

// IsUnknown reports whether s holds a stand-in.
func IsUnknown(s string) bool {
	if at := strings.Index(s, "zq"); at >= 0 && at+standInLength <= len(s) {
		if _, known := expressions.Load(s[at : at+standInLength]); known {
			return true
		}
	} else if !strings.Contains(s, "ZQ") {
		return false
	}
	return standIn.MatchString(s)
}

// IsWhollyUnknown reports whether s is stand-ins alone, and so may be a value of any type.
func IsWhollyUnknown(s string) bool {
	return IsUnknown(s) && strings.Trim(standIn.ReplaceAllString(s, ""), "0123456789.-") == ""
}

// Restore writes each stand-in in s as the placeholder that it stands for.
func Restore(s string) string {
	if !IsUnknown(s) {
		return s
	}
	return standIn.ReplaceAllStringFunc(s, func(match string) string {
		if expression, ok := expressions.Load(strings.ToLower(match[len(match)-standInLength:])); ok {
			return expression.(string)
		}
		return match
	})
}

// MayEqual reports whether some values of the unknown variables would make two texts equal.
func MayEqual(a, b string) bool {
	if a == b || !IsUnknown(a) && !IsUnknown(b) {
		return a == b
	}
	if strings.Join(standIn.FindAllString(a, -1), "") == strings.Join(standIn.FindAllString(b, -1), "") {
		return false
	}
	if !IsUnknown(a) {
		a, b = b, a
	}
	partsA, partsB := standIn.Split(a, -1), standIn.Split(b, -1)
	headA, tailA, headB, tailB := partsA[0], partsA[len(partsA)-1], partsB[0], partsB[len(partsB)-1]
	open := len(partsB) > 1
	return (strings.HasPrefix(headB, headA) || open && strings.HasPrefix(headA, headB)) &&
		(strings.HasSuffix(tailB, tailA) || open && strings.HasSuffix(tailA, tailB))
}

// AfterUnknown returns s without the stand-in that it starts with, if it does.
func AfterUnknown(s string) string {
	if at := standIn.FindStringIndex(s); at != nil && at[0] == 0 {
		return s[at[1]:]
	}
	return s
}
