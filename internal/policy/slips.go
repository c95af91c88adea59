package policy

import (
	"bytes"
	"regexp"
)

// slips are what editors, web pages and chats put in a file. YAML reads past them, and fails later or for another reason.
var slips = []struct {
	pattern *regexp.Regexp
	message string
}{
	{regexp.MustCompile("(?m)^\ufeff?[ \t]*(```|~~~)"), "a Markdown fence is not YAML; remove it"},
	{regexp.MustCompile(`(?m)^[^#"'\n]*[\x{a0}\x{2007}\x{202f}]`), "a no-break space is not a space in YAML; type an ordinary one"},
	{regexp.MustCompile(`(?m)^ *\t[ \t]*[^ \t#\r\n]`), "a tab cannot indent YAML; use spaces"},
}

// firstSlip returns nil if a file has none.
func firstSlip(file []byte) (first *Problem) {
	for _, slip := range slips {
		if at := slip.pattern.FindIndex(file); at != nil {
			if line := 1 + bytes.Count(file[:at[0]], []byte("\n")); first == nil || line < first.Line {
				first = &Problem{Line: line, Message: slip.message}
			}
		}
	}
	return first
}
