// The error codes, which come from the source of okami-error.

package main

import (
	"fmt"
	"log"
	"regexp"
	"strings"
)

var (
	codeEnum    = regexp.MustCompile(`(?s)pub enum ErrorCode \{(.*?)\n\}`)
	codeVariant = regexp.MustCompile(`((?:\s*///.*)+)(?:\s*#.*)*\s*(\w+),`)
)

// errorCodes has the name of each, once codes has run, so that docs can name its constant.
var errorCodes = map[string]bool{}

func codes(rust string) string {
	enum := codeEnum.FindStringSubmatch(rust)
	if enum == nil {
		log.Fatalf("%s has no enum ErrorCode", errorSource)
	}
	source := "// The codes of the library's errors.\nconst (\n"
	for _, variant := range codeVariant.FindAllStringSubmatch(enum[1], -1) {
		code, docs := snake(variant[2]), strings.TrimSpace(strings.ReplaceAll(variant[1], "///", ""))
		name := "Err" + exported(code)
		errorCodes[code] = true
		source += about(name, docs) + fmt.Sprintf("%s Code = %q\n", name, code)
	}
	return source + ")\n"
}
