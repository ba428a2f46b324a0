package okami

// #cgo pkg-config: okami
// #include <okami.h>
// #include <stdlib.h>
import "C"

import (
	"context"
	"encoding/json"
	"strings"
	"unsafe"
)

// Error is a refusal or a failure. Find it with errors.As.
type Error struct {
	Code    string // such as "not_found" or "human_typing"
	Message string // the cause and the way out
	Rule    string // for "policy_denied", the rule that refused
}

func (e *Error) Error() string { return e.Message }

// takeError converts and frees an error, which may be nil.
func takeError(failure *C.okami_error) error {
	if failure == nil {
		return nil
	}
	defer C.okami_error_free(failure)
	return &Error{
		Code:    C.GoString(C.okami_error_code(failure)),
		Message: C.GoString(C.okami_error_message(failure)),
		Rule:    C.GoString(C.okami_error_rule(failure)),
	}
}

// A call holds what one call into C needs while it lasts.
type call struct {
	cancel  *C.okami_cancel
	result  **C.okami_result
	strings []*C.char
}

// text copies a string for C. A NUL would cut it short, and so change a command. It becomes a byte
// that is not UTF-8, which the library refuses.
func (c *call) text(s string) *C.char {
	copied := C.CString(strings.ReplaceAll(s, "\x00", "\xff"))
	c.strings = append(c.strings, copied)
	return copied
}

// invoke runs f with a token that fires when ctx is done, and decodes its result unless into is nil.
func invoke(ctx context.Context, into any, f func(*call) *C.okami_error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	// The result has a cell of its own, as C may not be given memory that holds Go pointers.
	c := &call{cancel: C.okami_cancel_new(), result: new(*C.okami_result)}
	cancel, returned := c.cancel, make(chan struct{})
	// The goroutine frees the token, since it may still be firing it when f returns.
	go func() {
		select {
		case <-ctx.Done():
			C.okami_cancel_fire(cancel)
			<-returned
		case <-returned:
		}
		C.okami_cancel_free(cancel)
	}()
	defer func() {
		close(returned)
		C.okami_result_free(*c.result)
		for _, s := range c.strings {
			C.free(unsafe.Pointer(s))
		}
	}()

	err := takeError(f(c))
	if failure, ok := err.(*Error); ok && failure.Code == "interrupted" && ctx.Err() != nil {
		return ctx.Err()
	}
	if err != nil || into == nil {
		return err
	}
	return json.Unmarshal([]byte(C.GoString(C.okami_result_json(*c.result))), into)
}
