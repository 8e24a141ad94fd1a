package likeness

import (
	"bytes"
	"regexp"
	"strings"
)

func anyOf(patterns ...string) *regexp.Regexp { return regexp.MustCompile(strings.Join(patterns, "|")) }

// The words of a page are in lower case.
var (
	challengeWords = anyOf(`验证码|驗證碼|人机验证|人機驗證|安全验证|安全驗證|滑块|滑动验证|完成验证`, `captcha|are you (?:a )?(?:human|robot)|not a robot`)
	limitWords     = anyOf(
		`(?:过于|過於|太)(?:频繁|頻繁|快)|(?:访问|请求|操作)频繁|(?:次数|额度|配额)已?(?:用完|用尽|不足|超限|超过)|(?:次数|额度|配额|今日).{0,6}上限`,
		`unusual traffic|too many requests|rate.?limit|slow down|(?:quota|limit) (?:exceeded|reached)`,
	)
	refusalWords = anyOf(
		challengeWords.String(), limitWords.String(),
		`(?:访问|请求|流量)(?:异常|受限|被拒绝)|异常(?:访问|请求|流量)|(?:拒绝|禁止|限制|非法)(?:访问|请求)`,
		`稍[后候後](?:再|重)[试試]|(?:系统|服务器?)(?:繁忙|维护|异常|错误)|(?:会话|登录)(?:状态|信息)?已?(?:过期|超时|失效)|请先?登[录陆]|已被(?:封|屏蔽|拦截)`,
		`(?:verify|prove|confirm) (?:that )?you(?: are|'re)|security check|checking your browser`,
		`access denied|forbidden|(?:been|are|is) (?:temporarily )?(?:blocked|banned)`,
		`try again later|temporarily unavailable|service unavailable|(?:under|for) maintenance|(?:server|database) error`,
		`(?:session|token) (?:has )?(?:expired|timed out)|invalid token|please (?:log|sign) ?in|unauthori[sz]ed`,
	)
	nothingFound = anyOf(
		`(?:没有?|沒有?|未|无法|無法)能?(?:找到|搜索?到|搜尋到|查询?到|查詢到|检索到)|找不到|查无|(?:没有|沒有|暂无|暫無|无|無)(?:更多|相关|相關|符合|匹配|任何|结果|結果|数据|資料|记录|内容|信息|商品)`,
		`(?:共|到)\s*0\s*[条條个個项篇]|到底了|页面不存在|已经?是最后一页|页码超出`,
		`\bno (?:\w+ ){0,2}(?:results?|match\w*|records?|items?|data|entries|hits|products?|posts?)\b|\bnothing\b|not found|\b0 (?:results|items|records)`,
		`(?:did not|didn't) match|(?:could not|couldn't) find|out of range|does not exist`,
	)
	// challengeName matches the address of a captcha's image or script, or the name of its field.
	challengeName = regexp.MustCompile(`(?i)captcha|geetest|turnstile|(?:verify|check|valid(?:ate)?)_?code`)

	refusalPath = regexp.MustCompile(`(?i)captcha|verif|challenge|antispider|login|sign-?in|denied|blocked|timeout`)
	tooManyCode = regexp.MustCompile(`(?i)"\w*(?:code|status)"\s*:\s*"?429\b`)

	statusMember  = regexp.MustCompile(`(?i)^\$\.(?:error\.|meta\.)?(?:err(?:or)?_?|ret_?|status_?|result_?)?(?:code|no|status|state|ret|success|ok)$`)
	refusalStatus = regexp.MustCompile(`^-?(?:40[137]|41[28]|429|50\d)$`)

	placeForRows = regexp.MustCompile(`(?i)\b(?:app|root)\b|list|result|data|grid|table|items|rows`)
	loading      = regexp.MustCompile(`(?i)^\W*(?:loading|please wait|(?:正在|数据)?加载).{0,12}$`)
)

// isTelling reports whether a keyword has words that would be taken for the site's own.
func isTelling(keyword string) bool {
	return refusalWords.MatchString(keyword) || nothingFound.MatchString(keyword)
}

// SaysSlowDown reports whether the reply to a page's script is nothing but a complaint of too many requests.
func SaysSlowDown(body []byte) bool {
	return len(body) < briefText && (tooManyCode.Match(body) || limitWords.Match(bytes.ToLower(body)))
}
