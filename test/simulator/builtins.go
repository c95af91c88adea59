package simulator

import (
	"strings"

	"github.com/openshell-operator/openshell-operator/internal/openshell/wire/v01pb"
)

// builtinProfiles has every id that 0.0.x ships, each with its main keys and its main host only.
var builtinProfiles = map[string]*v01pb.ProviderProfile{
	"aws":              builtin("aws", "", awsKeys(true)...),
	"aws-bedrock":      builtin("aws-bedrock", "", awsKeys(false)...),
	"aws-s3":           builtin("aws-s3", "s3.amazonaws.com", awsKeys(true)...),
	"claude-code":      builtin("claude-code", "api.anthropic.com", credential(true, "ANTHROPIC_API_KEY", "CLAUDE_API_KEY")),
	"codex":            builtin("codex", "api.openai.com", credential(true, "CODEX_AUTH_ACCESS_TOKEN"), credential(true, "CODEX_AUTH_REFRESH_TOKEN"), credential(true, "CODEX_AUTH_ACCOUNT_ID")),
	"copilot":          builtin("copilot", "api.githubcopilot.com", credential(true, "COPILOT_GITHUB_TOKEN", "GH_TOKEN", "GITHUB_TOKEN")),
	"cursor":           builtin("cursor", "api2.cursor.sh"),
	"deepinfra":        builtin("deepinfra", "api.deepinfra.com", credential(true, "DEEPINFRA_API_KEY")),
	"github":           builtin("github", "api.github.com", credential(true, "GITHUB_TOKEN", "GH_TOKEN")),
	"google-cloud":     builtin("google-cloud", "", credential(false, "GCP_SA_ACCESS_TOKEN"), credential(false, "GCP_ADC_ACCESS_TOKEN")),
	"google-vertex-ai": builtin("google-vertex-ai", "aiplatform.googleapis.com", credential(false, "GOOGLE_VERTEX_AI_TOKEN", "VERTEX_AI_TOKEN")),
	"nvidia":           builtin("nvidia", "integrate.api.nvidia.com", credential(true, "NVIDIA_API_KEY")),
	"pypi":             builtin("pypi", ""),
}

// builtins is empty on 0.1.x, which ships none.
func (g *gateway) builtins() map[string]*v01pb.ProviderProfile {
	if g.release.legacy {
		return builtinProfiles
	}
	return nil
}

func builtin(id, host string, credentials ...*v01pb.ProviderProfileCredential) *v01pb.ProviderProfile {
	profile := &v01pb.ProviderProfile{Id: id, DisplayName: id, Source: "builtin", Credentials: credentials}
	if host != "" {
		profile.Endpoints = []*v01pb.NetworkEndpoint{{
			Host: host, Port: 443, Protocol: "rest",
			Access:      v01pb.NetworkAccessPreset_NETWORK_ACCESS_PRESET_READ_WRITE,
			Enforcement: v01pb.NetworkEnforcementMode_NETWORK_ENFORCEMENT_MODE_ENFORCE,
		}}
	}
	return profile
}

func credential(required bool, variables ...string) *v01pb.ProviderProfileCredential {
	return &v01pb.ProviderProfileCredential{Name: strings.ToLower(variables[0]), EnvVars: variables, Required: required}
}

func awsKeys(required bool) []*v01pb.ProviderProfileCredential {
	return []*v01pb.ProviderProfileCredential{
		credential(required, "AWS_ACCESS_KEY_ID"), credential(required, "AWS_SECRET_ACCESS_KEY"), credential(required, "AWS_SESSION_TOKEN"),
	}
}
