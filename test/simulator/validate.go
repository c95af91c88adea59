package simulator

import (
	"regexp"
	"slices"
	"strings"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/openshell-operator/openshell-operator/internal/openshell/wire/v01pb"
)

const (
	maxNameLength   = 19
	maxEntries      = 128
	maxKeySize      = 256
	maxValueSize    = 8 << 10
	maxArgumentSize = 32 << 10
	maxTotalSize    = 256 << 10
	maxTemplateText = 1024
)

var (
	namePattern     = regexp.MustCompile(`^[a-z0-9]+(-[a-z0-9]+)*$`)
	variablePattern = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*$`)
)

func firstError(errs ...error) error {
	for _, err := range errs {
		if err != nil {
			return err
		}
	}
	return nil
}

func checkLimit(what string, have, limit int) error {
	if have > limit {
		return invalid("%s exceeds maximum (%d > %d)", what, have, limit)
	}
	return nil
}

func checkName(field, name string) error {
	if !namePattern.MatchString(name) {
		return invalid("%s must be lowercase letters and digits, with single hyphens between them", field)
	}
	return checkLimit(field+" length", len(name), maxNameLength)
}

func checkMap(field string, entries map[string]string, limit int) error {
	for key, value := range entries {
		if err := firstError(checkLimit(field+" key length", len(key), maxKeySize), checkLimit(field+" value length", len(value), maxValueSize)); err != nil {
			return err
		}
	}
	return checkLimit(field+" entries", len(entries), limit)
}

type labelled interface {
	GetLabels() map[string]string
	GetAnnotations() map[string]string
}

func checkMetadata(object labelled) error {
	for key, value := range object.GetLabels() {
		if err := checkLabel(key, value); err != nil {
			return err
		}
	}
	for key := range object.GetAnnotations() {
		if err := checkLabel(key, ""); err != nil {
			return err
		}
	}
	return checkMap("annotations", object.GetAnnotations(), maxEntries)
}

func checkLabel(key, value string) error {
	if len(key) > 253 || len(validation.IsQualifiedName(key)) > 0 {
		return invalid("label key is not valid: '%s'", key)
	}
	if len(validation.IsValidLabelValue(value)) > 0 {
		return invalid("label value is not valid: '%s'", value)
	}
	return nil
}

// parseSelector takes only k=v pairs.
func parseSelector(text string) (labels.Selector, error) {
	wanted := labels.Set{}
	for pair := range strings.SplitSeq(text, ",") {
		if strings.TrimSpace(pair) == "" {
			continue
		}
		key, value, found := strings.Cut(pair, "=")
		if !found {
			return nil, invalid("invalid label selector: expected 'key=value', got '%s'", pair)
		}
		key, value = strings.TrimSpace(key), strings.TrimSpace(value)
		if err := checkLabel(key, value); err != nil {
			return nil, err
		}
		wanted[key] = value
	}
	return labels.SelectorFromValidatedSet(wanted), checkLimit("label selector pairs", len(wanted), 64)
}

func checkSpec(spec *v01pb.SandboxSpec) error {
	if spec == nil {
		return invalid("spec is required")
	}
	if command := spec.GetCommand(); len(command) > 0 && command[0] == "" {
		return invalid("spec.command[0] must not be empty")
	}
	if gpu := spec.GetResourceRequirements().GetGpu(); gpu != nil && gpu.Count != nil && gpu.GetCount() == 0 {
		return invalid("gpu count must be greater than 0")
	}
	if _, known := v01pb.SandboxRestartPolicy_name[int32(spec.GetRestartPolicy())]; !known {
		return invalid("spec.restart_policy is not a known policy")
	}
	return firstError(
		checkMap("spec.environment", spec.GetEnvironment(), maxEntries),
		checkEnvironment("spec.environment", spec.GetEnvironment()),
		checkCommand("spec.command", spec.GetCommand(), 256),
		checkLimit("template.image length", len(spec.GetTemplate().GetImage()), maxTemplateText),
		checkLimit("template.runtime_class_name length", len(spec.GetTemplate().GetRuntimeClassName()), maxTemplateText),
	)
}

func checkEnvironment(field string, env map[string]string) error {
	size := 0
	for name, value := range env {
		switch size += len(name) + len(value); {
		case !variablePattern.MatchString(name):
			return invalid("%s keys must match %s; got '%s'", field, variablePattern, name)
		case strings.HasPrefix(name, "OPENSHELL_"):
			return invalid("%s keys starting with OPENSHELL_ are reserved; got '%s'", field, name)
		case strings.ContainsAny(value, "\x00\r\n"):
			return invalid("%s value for '%s' contains a newline or a null byte", field, name)
		}
	}
	return checkLimit(field+" size", size, maxTotalSize)
}

func checkCommand(field string, args []string, maxArgs int) error {
	size := 0
	for i, arg := range args {
		if size += len(arg); len(arg) > maxArgumentSize || strings.Contains(arg, "\x00") {
			return invalid("%s[%d] is over %d bytes or contains a null byte", field, i, maxArgumentSize)
		}
	}
	return firstError(checkLimit(field+" arguments", len(args), maxArgs), checkLimit(field+" size", size, maxTotalSize))
}

// quantities reads "requests" or "limits". Like a real gateway, it skips what is not a string.
func quantities(spec *v01pb.SandboxSpec, section string) map[string]string {
	var found map[string]string
	for name, value := range spec.GetTemplate().GetResources().GetFields()[section].GetStructValue().GetFields() {
		if text := value.GetStringValue(); text != "" {
			if found == nil {
				found = map[string]string{}
			}
			found[name] = text
		}
	}
	return found
}

// checkQuantities answers INTERNAL, because a real gateway leaves this check to Kubernetes.
func checkQuantities(spec *v01pb.SandboxSpec) error {
	for _, section := range []string{"requests", "limits"} {
		for name, text := range quantities(spec, section) {
			if _, err := resource.ParseQuantity(text); err != nil {
				return status.Errorf(codes.Internal, "create sandbox failed: resources.%s.%s: %v", section, name, err)
			}
		}
	}
	return nil
}

func requestAboveLimit(spec *v01pb.SandboxSpec) (name string, found bool) {
	limits := quantities(spec, "limits")
	for name, text := range quantities(spec, "requests") {
		if request := resource.MustParse(text); limits[name] != "" && request.Cmp(resource.MustParse(limits[name])) > 0 {
			return name, true
		}
	}
	return "", false
}

func checkPort(field string, ports ...uint32) error {
	if slices.ContainsFunc(ports, func(port uint32) bool { return port < 1 || port > 65535 }) {
		return invalid("%s must be in 1..=65535", field)
	}
	return nil
}
