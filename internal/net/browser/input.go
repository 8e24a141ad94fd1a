package browser

import (
	"github.com/chromedp/cdproto/input"

	"example.com/trawl/internal/net/render"
)

// This file types and clicks. Each action waits until its control is there.

func (v *visit) fill(field render.Field) error {
	how, err := until[string](v, "fill", field.Key, field.Value)
	if err != nil || how != "type" {
		return err
	}
	if err := send(v.timed, v.tab.target, input.InsertText, input.InsertTextParams{Text: field.Value}); err != nil {
		return err
	}
	// Some forms check a field only when a key comes up.
	return v.key("End", 35, "")
}

// press clicks a button, or with none presses Enter.
func (v *visit) press(button string) error {
	if button == "" {
		return v.key("Enter", 13, "\r")
	}
	_, err := until[bool](v, "click", button)
	return err
}

func (v *visit) key(name string, code int64, text string) error {
	down := input.DispatchKeyEventParams{Type: input.DispatchKeyEventTypeKeyDown, Key: name, Code: name, WindowsVirtualKeyCode: code, Text: text}
	up := down
	up.Type, up.Text = input.DispatchKeyEventTypeKeyUp, ""
	if err := send(v.timed, v.tab.target, input.DispatchKeyEvent, down); err != nil {
		return err
	}
	_ = send(v.timed, v.tab.target, input.DispatchKeyEvent, up) // the page may have left already
	return nil
}
