package command

import (
	"encoding/json"
	"slices"

	"github.com/spf13/cobra"
	"sigs.k8s.io/yaml"

	"github.com/openshell-operator/openshell-operator/internal/plugin/doctor"
)

func (p *plugin) doctor() *cobra.Command {
	var d doctor.Doctor
	var everywhere bool
	var output string
	cmd := &cobra.Command{
		Use:     "doctor",
		GroupID: groupManage,
		Short:   "Find what is wrong, and name the fix",
		Long: `Check the install, each gateway, stuck finalizers, retained runtimes and sandboxes whose resource is gone.

It changes nothing, skips what your rights do not show, and exits with 1 if it finds a problem.`,
		Example:           "  kubectl openshell doctor -A",
		Args:              arguments(0, 0),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			if err := oneOf(cmd, output, "json", "yaml"); err != nil {
				return err
			}
			if d.Router, err = p.router(); err != nil {
				return err
			}
			if !everywhere {
				d.Namespace = d.Router.Cluster.Namespace
			}
			found, err := d.Examine(cmd.Context())
			if err != nil {
				return err
			}
			if err := p.printFindings(found, output); err != nil {
				return err
			}
			if slices.ContainsFunc(found, func(finding doctor.Finding) bool { return finding.Level == doctor.Problem }) {
				return exitCode(exitFailure)
			}
			return nil
		},
	}
	cmd.Flags().BoolVarP(&everywhere, "all-namespaces", "A", false, "Check every namespace")
	cmd.Flags().StringVarP(&output, "output", "o", "", "json or yaml prints a list of findings")
	completeFlag(cmd, "output", "json", "yaml")
	operatorNamespaceFlag(cmd, &d.OperatorNamespace)
	p.gatewayFlags(cmd)
	return cmd
}

func operatorNamespaceFlag(cmd *cobra.Command, namespace *string) {
	cmd.Flags().StringVar(namespace, "operator-namespace", "openshell-operator-system", "Where the operator is installed")
}

func (p *plugin) printFindings(found []doctor.Finding, output string) error {
	if output == "" {
		doctor.Print(p.streams.Out, found)
		return nil
	}
	text, err := json.MarshalIndent(found, "", "    ")
	if text = append(text, '\n'); err == nil && output == "yaml" {
		text, err = yaml.JSONToYAML(text)
	}
	if err == nil {
		_, err = p.streams.Out.Write(text)
	}
	return err
}
