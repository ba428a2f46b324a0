// The core's names and docs in Go's spelling.

package main

import (
	"go/token"
	"regexp"
	"strings"
)

var (
	initialisms = map[string]string{
		"eof": "EOF", "id": "ID", "io": "IO", "mb": "MB", "pid": "PID", "rc": "RC",
		"sgr": "SGR", "ssh": "SSH", "ttl": "TTL", "tz": "TZ", "url": "URL", "utf8": "UTF8",
	}

	separator  = regexp.MustCompile(`[_-]`)
	capital    = regexp.MustCompile(`\B[A-Z]`)
	codeBlock  = regexp.MustCompile("(?s)```.*?```")
	rustLink   = regexp.MustCompile("\\[([^]]+)\\](?:\\([^)]*\\))?")
	rustPath   = regexp.MustCompile(`(\w+)::(\w+)`)
	snakeCase  = regexp.MustCompile(`(^|[^\w"./])([a-z]+(?:_[a-z]+)+)\b`)
	properName = regexp.MustCompile(`^(Okami|[A-Z]{2})`)
	aboutRust  = regexp.MustCompile("\\sIt (parses from|displays as)[^.]*\\.|; see `interruptible`")
	numbered   = regexp.MustCompile(`\b([1-9]\d*)( by default|\.$)`)
	times      = strings.NewReplacer(
		"The most seconds", "The longest", "The seconds", "The time", "this many seconds", "this long", ", in seconds", "",
		"Zero only", "okami.Zero only", " Zero is the same as none.", "",
	)
)

// exported turns "keeper_pid" into "KeeperPID".
func exported(name string) string {
	words := separator.Split(name, -1)
	for index, word := range words {
		if words[index] = initialisms[word]; words[index] == "" {
			words[index] = strings.ToUpper(word[:1]) + word[1:]
		}
	}
	return strings.Join(words, "")
}

// local turns "call_id" into "callID".
func local(name string) string {
	first, rest, hasRest := strings.Cut(name, "_")
	if hasRest {
		first += exported(rest)
	}
	if token.IsKeyword(first) {
		return first + "_"
	}
	return first
}

// snake turns "NotFound" into "not_found".
func snake(name string) string { return strings.ToLower(capital.ReplaceAllString(name, "_$0")) }

// aboutDuration rewords docs that count in seconds.
func aboutDuration(docs string) string {
	return numbered.ReplaceAllString(times.Replace(docs), "${1}s$2")
}

func firstParagraph(docs string) string {
	first, _, _ := strings.Cut(docs, "\n\n")
	return first
}

// about is the doc comment of something that is exported as name.
func about(name, docs string) string {
	if docs == "" {
		return ""
	}
	return comment(name + ": " + lowered(docs))
}

// lowered begins with a small letter, unless the first word is a name.
func lowered(docs string) string {
	if properName.MatchString(docs) {
		return docs
	}
	return strings.ToLower(docs[:1]) + docs[1:]
}

// comment wraps docs, in which an empty line ends a paragraph.
func comment(docs string) string {
	docs = aboutRust.ReplaceAllString(codeBlock.ReplaceAllString(docs, ""), "")
	docs = strings.ReplaceAll(rustLink.ReplaceAllString(docs, "$1"), "`", "")
	docs = rustPath.ReplaceAllStringFunc(docs, func(path string) string {
		owner, member, _ := strings.Cut(path, "::")
		return owner + "." + exported(member)
	})
	docs = snakeCase.ReplaceAllStringFunc(docs, func(found string) string {
		parts := snakeCase.FindStringSubmatch(found)
		if errorCodes[parts[2]] {
			return parts[1] + "Err" + exported(parts[2])
		}
		return parts[1] + exported(parts[2])
	})
	var paragraphs []string
	for _, paragraph := range strings.Split(strings.TrimSpace(docs), "\n\n") {
		text, line := "", "//"
		for _, word := range strings.Fields(paragraph) {
			if len(line)+len(word) >= 96 {
				text, line = text+line+"\n", "//"
			}
			line += " " + word
		}
		if line != "//" {
			paragraphs = append(paragraphs, text+line+"\n")
		}
	}
	return strings.Join(paragraphs, "//\n")
}
