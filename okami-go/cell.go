package okami

import "encoding/json"

// A Cell of a [Screen] is a character with its combining marks and its style.
type Cell struct {
	Text string `json:"text"`
	// Width is the columns that it covers: 1 or 2.
	Width int `json:"width"`
	// Foreground and Background are nil for the viewer's default.
	Foreground *Color `json:"foreground,omitempty"`
	Background *Color `json:"background,omitempty"`
	// Underline is "", "single", "double", "curly", "dotted" or "dashed".
	Underline     string `json:"underline,omitempty"`
	Bold          bool   `json:"bold,omitempty"`
	Dim           bool   `json:"dim,omitempty"`
	Italic        bool   `json:"italic,omitempty"`
	Blink         bool   `json:"blink,omitempty"`
	Inverse       bool   `json:"inverse,omitempty"`
	Hidden        bool   `json:"hidden,omitempty"`
	Strikethrough bool   `json:"strikethrough,omitempty"`
	Overline      bool   `json:"overline,omitempty"`
}

// A Color is an entry of the 256-colour palette, or else red, green and blue.
type Color struct {
	IsRGB bool
	Index uint8
	RGB   [3]uint8
}

// UnmarshalJSON reads an index, or an array of three.
func (c *Color) UnmarshalJSON(text []byte) error {
	if *c = (Color{IsRGB: len(text) > 0 && text[0] == '['}); c.IsRGB {
		return json.Unmarshal(text, &c.RGB)
	}
	return json.Unmarshal(text, &c.Index)
}

// MarshalJSON writes what UnmarshalJSON reads.
func (c Color) MarshalJSON() ([]byte, error) {
	if c.IsRGB {
		return json.Marshal(c.RGB)
	}
	return json.Marshal(c.Index)
}
