package policy_test

import (
	"os"
	"reflect"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/openshell-operator/openshell-operator/internal/openshell"
	"github.com/openshell-operator/openshell-operator/internal/policy"
)

func TestPolicy(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Policy")
}

func testdata(name string) string {
	file, err := os.ReadFile("testdata/" + name)
	if err != nil {
		panic(err)
	}
	return string(file)
}

func parsed(file string) *openshell.Policy {
	GinkgoHelper()
	p, _, err := policy.Parse([]byte(file))
	Expect(err).NotTo(HaveOccurred())
	return p
}

func parsedProfile(file string) *openshell.Profile {
	GinkgoHelper()
	p, _, err := policy.ParseProfile([]byte(file))
	Expect(err).NotTo(HaveOccurred())
	return p
}

// withEndpoint is a policy whose one endpoint has the given keys, from line 8 on.
func withEndpoint(keys ...string) string {
	file := "version: 1\nnetwork_policies:\n  api:\n    binaries: [{path: /usr/bin/curl}]\n    endpoints:\n" +
		"      - host: api.example.com\n        port: 443\n"
	for _, key := range keys {
		file += "        " + key + "\n"
	}
	return file
}

func release(text string) openshell.Version {
	GinkgoHelper()
	version, err := openshell.ParseVersion(text)
	Expect(err).NotTo(HaveOccurred())
	return version
}

// unsetFields names each Type.Field that is zero wherever it occurs in the values.
func unsetFields(values ...any) (unset []string) {
	set := map[string]bool{}
	var visit func(reflect.Value)
	visit = func(v reflect.Value) {
		switch v.Kind() {
		case reflect.Pointer:
			visit(v.Elem())
		case reflect.Slice, reflect.Map:
			for _, item := range v.Seq2() {
				visit(item)
			}
		case reflect.Struct:
			for field, value := range v.Fields() {
				name := v.Type().Name() + "." + field.Name
				set[name] = set[name] || !value.IsZero()
				visit(value)
			}
		}
	}
	for _, value := range values {
		visit(reflect.ValueOf(value))
	}
	for name, isSet := range set {
		if !isSet {
			unset = append(unset, name)
		}
	}
	return unset
}
