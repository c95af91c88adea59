package policy

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/openshell-operator/openshell-operator/internal/openshell"
)

var (
	profileID    = regexp.MustCompile(`\A[a-z0-9]+(-[a-z0-9]+)*\z`)
	variableName = regexp.MustCompile(`\A[A-Za-z_]\w*\z`)
)

// ParseProfile reads a provider profile file, and returns warnings beside it. Its error is a *Problem.
func ParseProfile(file []byte) (*openshell.Profile, []*Problem, error) {
	return parse(file, &document{profile: true}, profile)
}

func profile(n *node) (p openshell.Profile) {
	n.object(fields{
		"id":                set(&p.ID, matching(profileID, "lower-case letters and digits, joined by single hyphens")),
		"display_name":      set(&p.DisplayName, text),
		"description":       set(&p.Description, text),
		"category":          set(&p.Category, word("other", "inference", "agent", "source_control", "messaging", "data", "knowledge")),
		"credentials":       set(&p.Credentials, listOf(credential)),
		"endpoints":         set(&p.Endpoints, listOf(endpoint)),
		"binaries":          set(&p.Binaries, listOf(binary)),
		"inference_capable": set(&p.InferenceCapable, boolean),
		"discovery":         set(&p.Discovery, discovery),
		"files":             set(&p.Files, listOf(profileFile)),
		"annotations":       set(&p.Annotations, mapOf(text)),
		// An exported file has these, which belong to the gateway that it came from.
		"resource_version": dropped(text),
		"source":           dropped(text),
		"scope":            dropped(text),
	}, "id", "display_name")
	p.Category = cmp.Or(p.Category, "other")
	return p
}

func credential(n *node) (c openshell.ProfileCredential) {
	n.object(fields{
		"name":               set(&c.Name, text),
		"description":        set(&c.Description, text),
		"env_vars":           set(&c.EnvVars, listOf(matching(variableName, "a variable name, such as API_KEY"))),
		"required":           set(&c.Required, boolean),
		"auth_style":         set(&c.AuthStyle, orLater("path_subtree", oneOf("basic", "bearer", "header", "query", "path"))),
		"header_name":        set(&c.HeaderName, text),
		"query_param":        set(&c.QueryParam, text),
		"path_template":      set(&c.PathTemplate, text),
		"refresh":            set(&c.Refresh, optional(refresh)),
		"token_grant":        set(&c.TokenGrant, optional(tokenGrant)),
		"token_grant_owners": set(&c.TokenGrantOwners, texts),
		"stable_placeholder": set(&c.StablePlaceholder, boolean),
	}, "name")
	return c
}

func refresh(n *node) (r openshell.Refresh) {
	known := fields{
		"strategy": set(&r.Strategy, word("static", "external", "oauth2_refresh_token", "oauth2_client_credentials",
			"google_service_account_jwt", "aws_sts_assume_role")),
		"token_url":          set(&r.TokenURL, text),
		"scopes":             set(&r.Scopes, texts),
		"material":           set(&r.Material, listOf(material)),
		"additional_outputs": set(&r.AdditionalOutputs, listOf(output)),
	}
	known.addDuration("refresh_before", &r.RefreshBefore)
	known.addDuration("max_lifetime", &r.MaxLifetime)
	n.object(known, "strategy")
	return r
}

func material(n *node) (m openshell.RefreshMaterial) {
	n.object(fields{
		"name":        set(&m.Name, text),
		"description": set(&m.Description, text),
		"required":    set(&m.Required, boolean),
		"secret":      set(&m.Secret, boolean),
	}, "name")
	return m
}

func output(n *node) (o openshell.RefreshOutput) {
	n.object(fields{"output": set(&o.Output, text), "credential": set(&o.Credential, text)}, "output", "credential")
	return o
}

func tokenGrant(n *node) (g openshell.TokenGrant) {
	known := fields{
		"token_endpoint":        set(&g.TokenEndpoint, text),
		"audience":              set(&g.Audience, text),
		"scopes":                set(&g.Scopes, texts),
		"audience_overrides":    set(&g.AudienceOverrides, listOf(audienceOverride)),
		"jwt_svid_audience":     set(&g.JWTSVIDAudience, text),
		"client_assertion_type": set(&g.ClientAssertionType, text),
		"grant_type":            set(&g.GrantType, word("client_credentials", "token_exchange")),
		"subject_token":         set(&g.SubjectToken, optional(subjectToken)),
		"requested_token_type":  set(&g.RequestedTokenType, text),
	}
	known.addDuration("cache_ttl", &g.CacheTTL)
	n.object(known, "token_endpoint")
	return g
}

func audienceOverride(n *node) (o openshell.AudienceOverride) {
	n.object(fields{
		"host":     set(&o.Host, text),
		"port":     set(&o.Port, number[uint32](0, math.MaxUint16)),
		"path":     set(&o.Path, text),
		"audience": set(&o.Audience, text),
		"scopes":   set(&o.Scopes, texts),
	}, "audience")
	return o
}

func subjectToken(n *node) (t openshell.SubjectToken) {
	n.object(fields{
		"source":             set(&t.Source, text),
		"credential":         set(&t.Credential, text),
		"subject_token_type": set(&t.SubjectTokenType, text),
	})
	return t
}

func discovery(n *node) *openshell.Discovery {
	var d openshell.Discovery
	if n.object(fields{"credentials": set(&d.Credentials, texts)}); len(d.Credentials) == 0 {
		return nil
	}
	return &d
}

func profileFile(n *node) (f openshell.ProfileFile) {
	n.object(fields{"path": set(&f.Path, text), "content": set(&f.Content, text), "env_var": set(&f.EnvVar, text)}, "path")
	return f
}

// addDuration takes both generations' spellings: name_seconds: 300, where zero means unset, and name: 300s.
func (f fields) addDuration(name string, to **time.Duration) {
	store := func(n *node, d time.Duration) {
		if *to != nil {
			n.fail("is given twice; keep " + name + " or " + name + "_seconds")
		}
		*to = &d
	}
	f[name+"_seconds"] = func(n *node) {
		if seconds := number[int64](0, math.MaxInt32)(n); seconds > 0 {
			store(n, time.Duration(seconds)*time.Second)
		}
	}
	f[name] = func(n *node) {
		d, err := time.ParseDuration(text(n))
		if err != nil || d < 0 {
			n.fail("must be a duration, such as 300s")
		}
		store(n, d)
	}
}

// word reads the choices that OpenShell takes in any case, and with hyphens or underscores.
func word(choices ...string) func(*node) string {
	return func(n *node) string {
		value := strings.ToLower(text(n))
		if !slices.Contains(choices, strings.ReplaceAll(value, "-", "_")) {
			oneOf(choices...)(n)
		}
		return strings.ReplaceAll(value, "_", "-")
	}
}

func matching(pattern *regexp.Regexp, shape string) func(*node) string {
	return func(n *node) string {
		value := text(n)
		if !pattern.MatchString(value) {
			n.fail(quote(value) + " must be " + shape)
		}
		return value
	}
}
