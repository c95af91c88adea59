package openshell

import "regexp"

// allowedRequest is anchored, because a denial can quote any text. An intercepted call to inference.local has the same form.
var allowedRequest = regexp.MustCompile(`\A(?:NET:OPEN|HTTP:[A-Z]+) \[[A-Z]+\] ALLOWED `)

// Outbound reports whether the line tells of a connection or a request from the sandbox that its policy has allowed.
func (l LogLine) Outbound() bool {
	return l.Source == SourceSandbox && allowedRequest.MatchString(l.Message)
}
