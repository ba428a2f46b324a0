package okami

import (
	"encoding/json"
	"syscall"
)

// Code is the kind of an [Error]. It is an error too, so that errors.Is can look for one.
type Code string

// ErrClosed is the code of a call on a handle that has been closed.
const ErrClosed Code = "closed"

func (c Code) Error() string { return string(c) }

// Error is a refusal or a failure. Every error of this package is an *Error, but for io.EOF.
type Error struct {
	// Code is its kind.
	Code Code `json:"code"`
	// Message has the cause and the way out.
	Message string `json:"message"`
	// Rule is the rule that refused, for [ErrPolicyDenied].
	Rule string `json:"rule,omitempty"`
	// Path is the path that a refusal is about, if any.
	Path string `json:"path,omitempty"`
	// Approval is the id by which the person decides, for [ErrApprovalRequired].
	Approval string `json:"approval,omitempty"`
	// Errno is the system's cause for refusing a file or a folder, or 0.
	Errno syscall.Errno `json:"errno,omitempty"`
	// Written is how many bytes a write delivered before it stalled.
	Written int `json:"written,omitempty"`

	cause error
}

func (e *Error) Error() string { return "okami: " + e.Message }

// Is reports whether target is its Code.
func (e *Error) Is(target error) bool { return target == e.Code }

// Unwrap returns its cause, if it has one: the error of the context that ended the call, or Errno.
func (e *Error) Unwrap() error {
	if e.Errno != 0 {
		return e.Errno
	}
	return e.cause
}

func parseError(text string) *Error {
	failure := new(Error)
	if err := json.Unmarshal([]byte(text), failure); err != nil {
		return &Error{Code: ErrInternal, Message: "cannot read the error " + text, cause: err}
	}
	return failure
}

func closedError(operation string) *Error {
	return &Error{Code: ErrClosed, Message: operation + ": the handle is closed"}
}
