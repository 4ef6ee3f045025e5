package placeholder

import "regexp"

var credentialName = regexp.MustCompile(
	`(?i)secret|passw|passphrase|token|credential|private|auth|cert|b64|base64|kubeconfig|(^|[^a-z0-9])(pass|pwd|[a-z0-9]*key)($|[^a-z0-9])`)

// privateNetwork is the use of "private" for addresses, which are no secret.
var privateNetwork = regexp.MustCompile(`(?i)private[_-]?(ips?|subnets?|network|cidr|dns)($|[^a-z0-9])`)

// SuggestsCredential reports whether a placeholder's name suggests that its value must not be shown.
// It also takes a whole expression, such as ${A:=${DB_PASS}}, and then answers for every name in it.
func SuggestsCredential(name string) bool {
	return credentialName.MatchString(privateNetwork.ReplaceAllString(name, " "))
}
