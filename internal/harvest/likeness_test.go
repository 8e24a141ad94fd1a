package harvest_test

import (
	"testing"

	"example.com/trawl/internal/content/extract"
	"example.com/trawl/internal/content/likeness"
)

func TestWhatAPageWithoutRecordsIsTakenFor(t *testing.T) {
	const (
		frame   = `<title>Shop</title><div id=top><a class=home>Home</a><span class=tip>Solve the captcha to log in</span></div><div id=foot>2026</div>`
		results = frame + `<ul class=list><li class=row>a<li class=row>b<li class=row>c</ul>`
		reply   = `{"code": 0, "msg": "ok", "data": {"total": 3, "list": [1, 2, 3]}}`
	)
	look := func(body, keyword string, rows int) likeness.Look {
		page := extract.NewPage(extract.Input{ContentType: "text/html; charset=utf-8", Body: []byte(body)})
		seen := likeness.Sighting{Page: page, Keyword: keyword, Rows: rows}
		if body == results {
			seen.FirstRow = extract.Select("li", page.Tree())[0][0]
		}
		return likeness.Of(seen)
	}
	for _, c := range []struct {
		known, page string
		want        likeness.Verdict
	}{
		{results, frame, likeness.Empty},
		{results, frame + "<ul class=list></ul>", likeness.Empty},
		{results, frame + "<p>Results for 访问受限<ul class=list></ul>", likeness.Empty},
		{results, frame + "<p>Ihr Kontingent ist erschöpft", likeness.Unlike},
		{results, frame + "<p>未找到您的会话，请完成滑块验证", likeness.Refusal},
		{"", "<form>验证码</form><table><tr><th>题名</table>", likeness.Empty},
		{results, frame + "<p>您的访问过于频繁", likeness.Refusal},
		{results, "<p>抱歉，没有找到相关结果，请稍后再试", likeness.Empty},
		{results, "<h1>Sorry</h1>", likeness.Unlike},
		{results, `<script>alert("操作频繁"); history.back()</script>`, likeness.Refusal},
		{"", "<h1>Sorry</h1>", likeness.Empty},
		{"", `<img src="/checkcode.php">`, likeness.Refusal},
		{"", `<div id=app></div><script src=a.js></script>`, likeness.Shell},
		{reply, `{"code": 0, "msg": "ok", "data": null}`, likeness.Empty},
		{reply, `{"code": 500, "msg": "暂无数据"}`, likeness.Empty},
		{reply, `{"code": 10086, "msg": "", "data": null}`, likeness.Unlike},
		{reply, `{"error": "Rate limit exceeded"}`, likeness.Refusal},
		{"", `{"code":429,"data":null}`, likeness.Refusal},
	} {
		var memory likeness.Memory
		if c.known != "" {
			memory.Results = likeness.Recall(look(c.known, "", 3).String())
		}
		if got, why := memory.Judge(look(c.page, "访问受限", 0)); got != c.want {
			t.Errorf("%s is taken for %d (%s), want %d", c.page, got, why, c.want)
		}
	}
}
