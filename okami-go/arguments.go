// Go's values as an operation's arguments.

package okami

import (
	"encoding/json"
	"fmt"
	"math"
	"reflect"
	"strconv"
	"time"
	"unicode/utf8"
)

// Zero asks for 0 in an option that is an int or a time.Duration, where 0 selects the default.
const Zero = math.MinInt32

// Forever is a time that never runs out.
const Forever time.Duration = math.MaxInt64

// Ptr returns a pointer to value, for a field where nil selects the default.
func Ptr[T any](value T) *T { return &value }

// Since says where in the output to begin. It is [SinceNow], or comes from [SinceLine].
type Since string

// SinceNow makes a wait skip all the output that there is when it begins.
const SinceNow Since = "now"

// SinceLine begins at the line of that number, such as an earlier result's NextOffset.
func SinceLine(line int) Since { return Since(strconv.Itoa(line)) }

// arguments are those of one call. They keep the first bad one, to fail with when it is made.
type arguments struct {
	operation string
	named     map[string]any
	data      []byte
	err       error
}

func newArguments(operation string) *arguments {
	return &arguments{operation: operation, named: map[string]any{}}
}

func (a *arguments) set(name string, value any) {
	switch it := value.(type) {
	case time.Duration:
		value = seconds(it)
	case int:
		if it == Zero {
			value = 0
		}
	case Since:
		if line, err := strconv.Atoi(string(it)); err == nil {
			value = line
		}
	}
	// JSON would put U+FFFD in its place, and so name another file or run another command.
	if a.err == nil && !isUTF8(reflect.ValueOf(value)) {
		a.err = &Error{Code: ErrInvalidArgument, Message: name + " is not UTF-8"}
	}
	a.named[name] = value
}

// option sets it unless it has its zero value.
func (a *arguments) option(name string, value any) {
	if value != nil && !reflect.ValueOf(value).IsZero() {
		a.set(name, value)
	}
}

// typed sets a write's data, after its options. An empty line is a bare Enter, which is not meant
// when there is something else to send.
func (a *arguments) typed(data string) {
	onlyOther := false
	for _, name := range []string{"keys", "eof", "click", "scroll", "cols", "rows"} {
		onlyOther = onlyOther || a.named["submit"] == nil && a.named[name] != nil
	}
	if data != "" || !onlyOther {
		a.set("data", data)
	}
}

func (a *arguments) encode() ([]byte, error) {
	if a.err != nil {
		return nil, a.err
	}
	encoded, err := json.Marshal(a.named)
	if err != nil {
		message := fmt.Sprintf("cannot encode the arguments of %s: %v", a.operation, err)
		return nil, &Error{Code: ErrInvalidArgument, Message: message, cause: err}
	}
	return encoded, nil
}

func seconds(duration time.Duration) float64 {
	switch duration {
	case Zero:
		return 0
	case Forever:
		return math.MaxFloat64
	}
	return duration.Seconds()
}

// isUTF8 looks at a string, or at those directly in a slice or a map.
func isUTF8(value reflect.Value) bool {
	isValid := func(it reflect.Value) bool {
		if it.Kind() == reflect.Interface {
			it = it.Elem()
		}
		return it.Kind() != reflect.String || utf8.ValidString(it.String())
	}
	switch value.Kind() {
	case reflect.Slice:
		for index := 0; index < value.Len(); index++ {
			if !isValid(value.Index(index)) {
				return false
			}
		}
	case reflect.Map:
		for each := value.MapRange(); each.Next(); {
			if !isValid(each.Key()) || !isValid(each.Value()) {
				return false
			}
		}
	}
	return isValid(value)
}
