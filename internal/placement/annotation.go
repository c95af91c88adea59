package placement

import (
	"encoding/json"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// decode returns the value that an annotation holds as JSON, or nil.
func decode[T any](object metav1.Object, annotation string) *T {
	text, value := object.GetAnnotations()[annotation], new(T)
	if text == "" || json.Unmarshal([]byte(text), value) != nil {
		return nil
	}
	return value
}

// encode is for plain structs, which always marshal.
func encode[T any](value T) string {
	text, _ := json.Marshal(value)
	return string(text)
}
