package openshell

import (
	"fmt"

	"k8s.io/apimachinery/pkg/util/version"
)

// Dialect is a generation of OpenShell's wire format.
type Dialect string

// The two generations share method names and clash on the wire.
const (
	Dialect00 Dialect = "0.0"
	Dialect01 Dialect = "0.1"
)

// Feature is something that only later releases have. An older gateway would silently drop it.
type Feature struct{ Field, Since string }

// The features that came after 0.0.99.
var (
	FeatureStop                = Feature{Field: "stopping a sandbox", Since: "0.0.105"}
	FeatureEgressProxy         = Feature{Field: "egressProxy", Since: "0.0.107"}
	FeatureOptionalCertificate = Feature{Field: "a login by certificate on Kubernetes", Since: "0.1.3"}
	FeatureCommand             = Feature{Field: "command", Since: "0.0.111"}
	FeatureTTY                 = Feature{Field: "tty", Since: "0.0.111"}
	FeatureStartEnded          = Feature{Field: "starting a sandbox whose main process has ended", Since: "0.1.0"}
	FeatureStopFailed          = Feature{Field: "stopping a sandbox that has failed", Since: "0.1.5"}
	FeatureRestartPolicy       = Feature{Field: "restartPolicy", Since: "0.1.3"}
)

// Version is a supported release of OpenShell.
type Version struct{ semver *version.Version }

// ParseVersion reads a version as the gateway reports it, such as 0.1.7 or 0.0.112-dev.7+g2f7fb65.
func ParseVersion(text string) (Version, error) {
	semver, err := version.ParseSemantic(text)
	if err == nil && semver.Major() == 0 {
		if semver.Minor() == 1 || semver.Minor() == 0 && semver.Patch() >= 99 && semver.Patch() <= 116 {
			return Version{semver}, nil
		}
	}
	return Version{}, fmt.Errorf("%w %q: use OpenShell 0.0.99 to 0.0.116, or 0.1.x", ErrUnsupportedVersion, text)
}

func (v Version) String() string { return v.semver.String() }

// Dialect is the wire format that this release speaks.
func (v Version) Dialect() Dialect {
	if v.semver.Minor() == 0 {
		return Dialect00
	}
	return Dialect01
}

// Has reports whether the release has a feature. A development build counts as older than the release it leads to.
func (v Version) Has(feature Feature) bool {
	return v.semver.AtLeast(version.MustParseSemantic(feature.Since))
}

// Require returns an UnsupportedError unless the release has the feature.
func (v Version) Require(feature Feature) error {
	if v.Has(feature) {
		return nil
	}
	return &UnsupportedError{Field: feature.Field, Since: feature.Since, Have: v}
}
