// An operation's reply as Go's values.

package okami

import (
	"encoding/json"
	"io"
	"math"
	"time"
)

// Seconds is a time in a result.
type Seconds float64

// Duration converts it. One that is too long for a time.Duration is [Forever].
func (s Seconds) Duration() time.Duration {
	nanoseconds := math.Round(float64(s) * float64(time.Second))
	if nanoseconds >= float64(Forever) {
		return Forever
	}
	return time.Duration(nanoseconds)
}

type decoder[T any] func(*reply) (T, error)

// withBytes is a result whose fields that hold bytes come beside its JSON.
type withBytes interface{ takeBytes(*reply) }

func asNothing(*reply) (struct{}, error) { return struct{}{}, nil }

func asBytes(r *reply) ([]byte, error) { return r.data(), nil }

func asJSON[T any](r *reply) (value T, _ error) {
	if err := json.Unmarshal(r.json(), &value); err != nil {
		message := "cannot read a result; are this module and libokami of one release? " + err.Error()
		return value, &Error{Code: ErrInternal, Message: message, cause: err}
	}
	if it, ok := any(&value).(withBytes); ok {
		it.takeBytes(r)
	}
	return value, nil
}

// asVariant gives nil unless the reply is an object with that key.
func asVariant[T any](r *reply, key string) (*T, error) {
	fields, err := asJSON[map[string]json.RawMessage](r)
	if fields[key] == nil {
		return nil, err
	}
	value, err := asJSON[T](r)
	return &value, err
}

// orElse gives the zero value and err for an empty reply.
func orElse[T any](err error, decode decoder[T]) decoder[T] {
	return func(r *reply) (none T, _ error) {
		if r.isEmpty() {
			return none, err
		}
		return decode(r)
	}
}

func orEOF[T any](decode decoder[T]) decoder[T] { return orElse(io.EOF, decode) }
