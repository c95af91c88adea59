package main

import "errors"

const manifest = `apiVersion: openshell-operator.dev/v1alpha1
kind: Gateway
metadata: {name: %[1]s}
spec:
  external: {endpoint: "%[3]s"}
---
apiVersion: openshell-operator.dev/v1alpha1
kind: Sandbox
metadata: {name: %[2]s}
spec:
  gatewayRef: {name: %[1]s}
`

func play(s *stage) {
	s.say("Two gateways, one of each generation of OpenShell, with a sandbox each.")
	s.show("apply -f agents.yaml")
	s.show("wait --for=condition=Ready osbx/dev osbx/other --timeout=2m")

	s.say("Someone opens a shell in each.")
	dev, other := s.connect("dev"), s.connect("other")
	s.kubectl("wait --for=jsonpath={.status.sessions}=1 osgw/team osgw/team-b --timeout=2m")
	s.show("get osgw")
	s.show("get osbx -o wide")
	s.teamB.ResetCalls()

	s.say("Someone else deletes the first gateway.")
	s.expect(s.show("delete osgw team --wait=false"), "1 live session")
	dev.await("Sessions end at")
	s.expect(s.show("openshell status"), "dev")

	s.say("The shell has been told why and until when. It works until its user leaves.")
	dev.enter("echo still here: $((6 * 7))", "still here: 42")
	dev.exit()
	dev.print()

	s.say("Only then do the sandbox and its Gateway go. The other gateway has noticed nothing.")
	s.show("wait --for=delete osgw/team --timeout=2m")
	s.show("get osbx")
	other.enter("echo undisturbed: $((6 * 7))", "undisturbed: 42")
	other.exit()
	other.print()

	// The gateways have the last word.
	switch {
	case len(s.team.Sandboxes()) > 0:
		s.fail(errors.New("the first gateway still has a sandbox"))
	case len(s.teamB.Sandboxes()) != 1 || len(s.teamB.Mutations()) > 0:
		s.fail(errors.New("the second gateway was touched"))
	}
}
