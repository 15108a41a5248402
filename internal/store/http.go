package store

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
)

// statuses maps the errors that callers tell apart to the answers of a store that Slipway serves itself.
var statuses = map[error]int{
	fs.ErrNotExist: http.StatusNotFound, fs.ErrExist: http.StatusConflict, fs.ErrPermission: http.StatusForbidden,
}

// Respond answers with an error, a stream or JSON. It cannot tell a caller that has hung up of a failure to write.
func Respond(w http.ResponseWriter, value any, err error) {
	if err != nil {
		status := http.StatusInternalServerError
		for kind, known := range statuses {
			if errors.Is(err, kind) {
				status = known
			}
		}
		http.Error(w, err.Error(), status)
	} else if stream, ok := value.(io.ReadCloser); ok {
		if _, err := io.Copy(w, stream); errors.Join(err, stream.Close()) != nil {
			panic(http.ErrAbortHandler) // so that half an object is not taken for a whole one
		}
	} else {
		_ = json.NewEncoder(w).Encode(value)
	}
}

// Answer returns the body or the error that Respond sent.
func Answer(response *http.Response) (io.ReadCloser, error) {
	if response.StatusCode == http.StatusOK {
		return response.Body, nil
	}
	defer func() { _ = response.Body.Close() }()
	why, _ := io.ReadAll(io.LimitReader(response.Body, 500)) // the status says enough without it
	for kind, status := range statuses {
		if status == response.StatusCode {
			return nil, kind
		}
	}
	return nil, fmt.Errorf("%s: %s", response.Status, why)
}
