package transport

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"golang.org/x/oauth2"
	"google.golang.org/grpc/metadata"

	"github.com/openshell-operator/openshell-operator/internal/openshell"
)

// login adds the bearer token to a call's context.
func (l *Link) login(ctx context.Context) (context.Context, error) {
	if l.options.Token == nil {
		return ctx, nil
	}
	token, err := fetchToken(ctx, l.options.Token)
	if err != nil {
		return ctx, explainToken(err)
	}
	bearer := strings.TrimSpace(token.AccessToken)
	if bearer == "" || strings.ContainsFunc(bearer, func(r rune) bool { return r < ' ' || r > '~' }) {
		return ctx, fmt.Errorf("%w: the token must be one line of ASCII text", openshell.ErrUnauthenticated)
	}
	return metadata.AppendToOutgoingContext(ctx, "authorization", "Bearer "+bearer), nil
}

// fetchToken keeps to the deadline, which a TokenSource knows nothing of.
func fetchToken(ctx context.Context, source oauth2.TokenSource) (*oauth2.Token, error) {
	var token *oauth2.Token
	fetched := make(chan error, 1)
	go func() {
		var err error
		token, err = source.Token()
		fetched <- err
	}()
	select {
	case err := <-fetched:
		return token, err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func explainToken(err error) error {
	if errors.Is(err, openshell.ErrUnauthenticated) || errors.Is(err, context.Canceled) {
		return err
	}
	answer, ok := errors.AsType[*oauth2.RetrieveError](err)
	if !ok || answer.Response == nil && answer.ErrorCode == "" {
		return &failure{openshell.ErrUnreachable, "getting a token: " + stable(err), err}
	}
	// The issuer's own description can hold a time, a trace id or the secret.
	var response http.Response
	if answer.Response != nil {
		response = *answer.Response
	}
	text := "the token issuer answered " + cmp.Or(answer.ErrorCode, response.Status)
	if response.StatusCode >= http.StatusInternalServerError || response.StatusCode == http.StatusTooManyRequests {
		return &failure{openshell.ErrUnreachable, text, err}
	}
	return &failure{openshell.ErrUnauthenticated, text, err}
}
