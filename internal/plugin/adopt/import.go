package adopt

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/yaml"

	"github.com/openshell-operator/openshell-operator/api/v1alpha1"
	"github.com/openshell-operator/openshell-operator/internal/openshell"
	"github.com/openshell-operator/openshell-operator/internal/ownership"
	"github.com/openshell-operator/openshell-operator/internal/plugin/connect"
	"github.com/openshell-operator/openshell-operator/internal/plugin/console"
)

// Importer writes manifests for one Gateway. It only ever reads.
type Importer struct {
	Router            connect.Router
	Gateway           *v1alpha1.Gateway
	OperatorNamespace string
	// Only, unless empty, names the sandboxes to import, as the gateway does.
	Only []string
	Say  console.Say
}

var passedOver = map[Standing]string{
	Managed:   "a Sandbox already stands for it",
	Foreign:   "it belongs to another cluster's operator",
	Undecided: "an operator made it, and your rights do not show whether its resource still exists",
}

// Manifests returns one for each sandbox that no resource stands for.
func (i Importer) Manifests(ctx context.Context) ([]*Manifest, error) {
	client, err := i.Router.Open(ctx, i.Gateway)
	if err != nil {
		return nil, err
	}
	defer client.Close()
	if err := connect.Identify(ctx, client, i.Gateway); err != nil {
		return nil, err
	}
	remotes, err := client.ListSandboxes(ctx)
	if err != nil {
		return nil, err
	}
	owners, err := ListOwners(ctx, i.Router.Cluster, i.OperatorNamespace)
	if err != nil {
		return nil, err
	}
	chosen, err := i.choose(owners.Sort(remotes))
	if err != nil {
		return nil, err
	}

	taken := map[string]bool{}
	for _, resource := range owners.Sandboxes {
		taken[resource.Name] = taken[resource.Name] || resource.Namespace == i.Gateway.Namespace
	}
	var manifests []*Manifest
	for _, remote := range chosen {
		m, err := describe(ctx, client, i.Gateway, i.freeName(remote, taken), remote)
		if err != nil {
			return nil, err
		}
		for _, warning := range m.Warnings {
			i.Say("warning: sandbox %q: %s", remote.Name, warning)
		}
		manifests = append(manifests, m)
	}
	return manifests, nil
}

func (i Importer) choose(groups map[Standing][]openshell.Sandbox) (chosen []openshell.Sandbox, err error) {
	missing := slices.Clone(i.Only)
	for _, standing := range []Standing{HandMade, Orphaned, Managed, Foreign, Undecided} {
		for _, remote := range groups[standing] {
			named, why := slices.Contains(i.Only, remote.Name), passedOver[standing]
			missing = slices.DeleteFunc(missing, func(name string) bool { return name == remote.Name })
			if why == "" && !nameable(remote.Name) {
				why = "spec.remoteName cannot hold its name"
			}
			switch {
			case !named && (len(i.Only) > 0 || standing == Managed):
			case why == "":
				chosen = append(chosen, remote)
			case named:
				return nil, fmt.Errorf("cannot import sandbox %q: %s", remote.Name, why)
			default:
				i.Say("skipping sandbox %q: %s", remote.Name, why)
			}
		}
	}
	if len(missing) > 0 {
		return nil, fmt.Errorf("gateway %q has no sandbox %q in workspace %q", i.Gateway.Name, missing[0], i.Gateway.Spec.Workspace)
	}
	return chosen, nil
}

// freeName avoids the names in use, because applying one of those would edit another sandbox's resource.
// An orphan gets its old name back.
func (i Importer) freeName(remote openshell.Sandbox, taken map[string]bool) string {
	base := remote.Name
	if old, ours := strings.CutPrefix(remote.Annotations[ownership.ResourceAnnotation], i.Gateway.Namespace+"/"); ours && !taken[old] && len(validation.IsDNS1123Subdomain(old)) == 0 {
		base = old
	}
	name := base
	for n := 2; taken[name]; n++ {
		name = fmt.Sprintf("%s-%d", base, n)
	}
	taken[name] = true
	return name
}

// WriteYAML writes a document for each manifest, under its notes and warnings.
func WriteYAML(out io.Writer, manifests []*Manifest) error {
	var text strings.Builder
	for _, m := range manifests {
		document, err := yaml.Marshal(m.Sandbox)
		if err != nil {
			return fmt.Errorf("writing Sandbox %q: %w", m.Sandbox.Name, err)
		}
		text.WriteString("---\n")
		for _, remark := range slices.Concat(m.Warnings, m.Notes) {
			fmt.Fprintf(&text, "# %s\n", console.Clean(remark))
		}
		text.Write(document)
		if m.Draft != "" {
			text.WriteString("  # policy:\n  #   inline: |\n")
			for line := range strings.SplitSeq(strings.TrimSuffix(m.Draft, "\n"), "\n") {
				fmt.Fprintf(&text, "  #     %s\n", console.Clean(line))
			}
		}
	}
	_, err := io.WriteString(out, text.String())
	return err
}

// WriteJSON writes the manifests as a List.
func WriteJSON(out io.Writer, manifests []*Manifest) error {
	list := metav1.List{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "List"}, Items: []runtime.RawExtension{}}
	for _, m := range manifests {
		list.Items = append(list.Items, runtime.RawExtension{Object: m.Sandbox})
	}
	encoder := json.NewEncoder(out)
	encoder.SetIndent("", "    ")
	return encoder.Encode(list)
}
