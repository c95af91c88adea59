package child

import (
	"github.com/openshell-operator/openshell-operator/api/v1alpha1"
	"github.com/openshell-operator/openshell-operator/internal/loop"
)

// ReportRetention warns of a child that only its Gateway's Retain protects. Argo CD and Flux may delete the child first.
func ReportRetention(gateway *v1alpha1.Gateway, own v1alpha1.DeletionPolicy) (report loop.Report) {
	if gateway != nil && gateway.Spec.DeletionPolicy == v1alpha1.DeletionRetain && own != v1alpha1.DeletionRetain {
		report.MarkTrue(v1alpha1.ConditionNotRetained, v1alpha1.ReasonDeletionPolicyDiffers,
			"its Gateway says Retain, which keeps it only if the Gateway is deleted first, and a prune may start here. Set spec.deletionPolicy: Retain here too")
	}
	return report
}
