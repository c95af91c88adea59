package main_test

import (
	"os"
	"os/exec"
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gexec"
)

var _ = onOneDialect("the command line", func() {
	It("answers a wrong name with one line", func() {
		for _, args := range [][]string{{"connect", "nope"}, {"exec", "nope", "--", "true"}, {"forward", "nope", "80"}, {"logs", "nope"}, {"delete", "nope"}, {"stop", "nope"}, {"start", "nope"}} {
			Expect(refusal(args...)).To(Equal(`error: there is no Sandbox "nope" in namespace "` + w.Namespace + "\"\n"))
		}
		for _, args := range [][]string{{"status", "nope"}, {"import", "nope"}, {"setup", "nope"}, {"delete", "gateway/nope"}, {"forward", "osgw/nope"}} {
			Expect(refusal(args...)).To(ContainSubstring(`there is no Gateway "nope"`))
		}
	})

	It("answers bad input with one line that names the fix", func() {
		for want, args := range map[string][]string{
			"connect needs a terminal":            {"connect", "dev"},
			"expected: kubectl openshell connect": {"connect"},
			"expected: kubectl openshell exec":    {"exec", "dev", "ls"},
			"--tty needs a terminal":              {"exec", "-t", "dev", "--", "ls"},
			"numbers from 1 to 65535":             {"forward", "dev", "70000"},
			"takes a sandbox, not a gateway":      {"logs", "gateway/main"},
			"give a namespace with -n":            {"logs", "team/dev"},
			`"D\x1bv" is not the name`:            {"logs", "D\x1bv"},
			"--output must be json":               {"logs", "dev", "-o", "xml"},
			"one sandbox or gateway at a time":    {"delete", "dev", "other"},
			"unknown flag: --force":               {"delete", "dev", "--force"},
			"use one of auto, access, direct":     {"logs", "dev", "--route", "air"},
			"does not name a Service":             {"logs", "dev", "--route", "port-forward"},
			"write --endpoint as":                 {"setup", "main", "--endpoint", "gateway:443"},
			"Did you mean this? connect":          {"conect"},
			`context "elsewhere" does not exist`:  {"status", "--context", "elsewhere"},
			"reading --gateway-token-file":        {"logs", "dev", "--gateway-token-file", filepath.Join(home, "absent")},
			"unable to match a printer":           {"status", "-o", "xml"},
			"together with --all-namespaces":      {"status", "main", "-A"},
		} {
			Expect(refusal(args...)).To(ContainSubstring(want))
		}
	})

	It("answers a missing right with one line, and needs no more than the documented ones", func() {
		become(mayView)
		Expect(run("status")).To(ContainSubstring("dev"))
		Expect(refusal("exec", "dev", "--", "true")).To(ContainSubstring(`you may not get Secret "login" in namespace %q; ask for a role with "get" on secrets`, w.Namespace))
		Expect(refusal("delete", "dev")).To(ContainSubstring(`you may not delete Sandbox "dev"`))
		Expect(refusal("stop", "dev")).To(ContainSubstring(`you may not patch Sandbox "dev"`))
		Expect(refusal("status", "-A")).To(ContainSubstring("you may not list gateways.openshell-operator.dev across the cluster"))

		become(mayView, mayReadLogin)
		Expect(run("exec", "dev", "--", "echo", "in")).To(Equal("in\n"))
	})

	It("runs and completes under kubectl", func() {
		bin := GinkgoT().TempDir()
		Expect(os.Symlink(binary, filepath.Join(bin, "kubectl_complete-openshell"))).To(Succeed())
		kubectl := func(args ...string) string {
			cmd := exec.Command(cluster.Kubectl, args...)
			cmd.Env = append(environment(), "PATH="+bin+":"+filepath.Dir(binary))
			session := launch(cmd).Wait()
			Expect(session).To(gexec.Exit(0))
			return string(session.Out.Contents())
		}
		Expect(kubectl("openshell", "exec", "-n", w.Namespace, "dev", "--", "echo", "-n", "in")).To(Equal("in"))
		Expect(kubectl("__complete", "openshell", "connect", "-n", w.Namespace, "d")).To(HavePrefix("dev\n:4"))
		Expect(kubectl("__complete", "openshell", "delete", "-n", w.Namespace, "")).To(HavePrefix("dev\ngateway/main\n:4"))
		Expect(kubectl("openshell", "options")).To(ContainSubstring("--as string"))
	})
})
