package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
)

// summary prints the summary output as the next update would leave it.
func summary(ctx context.Context, t target) error {
	w, _, err := t.open(ctx, true)
	if err != nil {
		return err
	}
	// Only the stream of events holds a preview's outputs.
	w.Env = append(w.Env, "PULUMI_ENABLE_STREAMING_JSON_PREVIEW=true")
	preview := w.Command(ctx, append([]string{"preview", "--json"}, w.Flags...)...)
	preview.Stdout = nil
	printed, err := preview.Output()
	var text string
	for events := json.NewDecoder(bytes.NewReader(printed)); events.More(); {
		var event struct {
			DiagnosticEvent struct{ Severity, Message string }
			ResOutputsEvent struct {
				Metadata struct {
					Type string
					New  struct{ Outputs json.RawMessage }
				}
			}
		}
		if err := events.Decode(&event); err != nil {
			return err
		}
		if event.DiagnosticEvent.Severity == "error" {
			fmt.Fprint(os.Stderr, event.DiagnosticEvent.Message)
		}
		if resource := event.ResOutputsEvent.Metadata; resource.Type == "pulumi:pulumi:Stack" {
			err = errors.Join(err, json.Unmarshal(resource.New.Outputs, &struct{ Summary *string }{&text}))
		}
	}
	fmt.Print(text)
	return err
}
