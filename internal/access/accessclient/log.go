package accessclient

import (
	"context"
	"encoding/json"
	"errors"
	"io"

	"github.com/openshell-operator/openshell-operator/internal/access/protocol"
	"github.com/openshell-operator/openshell-operator/internal/openshell"
)

// SandboxLog is that of openshell.Sandboxes.
func (c *Client) SandboxLog(ctx context.Context, ref openshell.Ref) (lines []openshell.LogLine, _ error) {
	body, err := c.request(ctx, protocol.Log, protocol.Options{ID: ref.ID})
	if err != nil {
		return nil, err
	}
	defer body.Close()
	for log := (watch{json.NewDecoder(body)}); ; {
		switch event, err := log.Next(); {
		case errors.Is(err, io.EOF):
			return lines, nil
		case err != nil:
			return nil, broken(ctx, err)
		case event.Log != nil:
			lines = append(lines, *event.Log)
		}
	}
}

// WatchSandbox follows the log alone, from the oldest line that the gateway has.
func (c *Client) WatchSandbox(ctx context.Context, ref openshell.Ref, _ openshell.WatchOptions) (openshell.Watch, error) {
	body, err := c.request(ctx, protocol.Log, protocol.Options{ID: ref.ID, Follow: true})
	if err != nil {
		return nil, err
	}
	context.AfterFunc(ctx, func() { body.Close() })
	return watch{json.NewDecoder(body)}, nil
}

type watch struct{ entries *json.Decoder }

func (w watch) Next() (openshell.Event, error) {
	var entry protocol.LogEntry
	if err := w.entries.Decode(&entry); err != nil || entry.Gap {
		return openshell.Event{Gap: entry.Gap}, err
	}
	return openshell.Event{Log: &openshell.LogLine{Time: entry.Time, Source: entry.Source, Level: entry.Level, Target: entry.Target, Message: entry.Message}}, nil
}
