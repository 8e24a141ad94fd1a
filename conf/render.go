package conf

import "time"

// Render says which pages are run in a browser, and how.
type Render struct {
	Mode    string        `toml:"mode" oneof:"never auto always"`
	Browser string        `toml:"browser"`
	Tabs    int           `toml:"tabs" min:"1" max:"64"`
	Timeout time.Duration `toml:"timeout" min:"1ms"`
	Quiet   time.Duration `toml:"quiet" min:"1ms"`
	WaitFor string        `toml:"wait_for"`
	Scroll  int           `toml:"scroll" min:"0" max:"1000"`
	// KeepJSON holds regular expressions for URLs.
	KeepJSON []string        `toml:"keep_json" is:"regexp"`
	Patterns []RenderPattern `toml:"patterns"`
}

// RenderPattern overrides Render for the URLs that match a regular expression.
// An empty Mode means always. Other empty and nil fields override nothing.
type RenderPattern struct {
	Match   string `toml:"match" is:"regexp" required:"true"`
	Mode    string `toml:"mode" oneof:"never auto always"`
	WaitFor string `toml:"wait_for"`
	Scroll  *int   `toml:"scroll" min:"0" max:"1000"`
}
