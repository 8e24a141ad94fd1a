package extract

import (
	"regexp"
	"strconv"
	"strings"
	"time"
)

// A timeUnit is a fixed length of time, or else a number of days or months of the calendar.
type timeUnit struct {
	words        string
	length       time.Duration
	days, months int
}

var timeUnits = []timeUnit{
	{words: "秒 秒钟 秒鐘 s sec secs second seconds", length: time.Second},
	{words: "分 分钟 分鐘 m min mins minute minutes", length: time.Minute},
	{words: "小时 小時 钟头 時間 h hr hrs hour hours", length: time.Hour},
	{words: "天 日 d day days", days: 1},
	{words: "周 週 星期 礼拜 週間 w wk wks week weeks", days: 7},
	{words: "月 mo mos month months", months: 1},
	{words: "年 y yr yrs year years", months: 12},
}

var (
	justNow    = regexp.MustCompile(`^(?:刚刚|剛剛|刚才|剛才|(?:just |right )?now|(?:a moment|moments|(?:a few )?seconds|less than a minute) ago)$`)
	chineseAgo = regexp.MustCompile(`^(?:大?[约約] ?)?(\d{1,6}|[一二两兩三四五六七八九十]{1,3}|半) ?[个個]? ?(\p{Han}+?)[以之]?前$`)
	englishAgo = regexp.MustCompile(`^(?:about |over |almost )?(\d{1,6}|an? |one |half an? ) ?([a-z]+)\.? ago$`)

	// daysBack has the words for a day, with how long before the fetch it is.
	daysBack = map[string]int64{
		"今天": 0, "今日": 0, "today": 0,
		"昨天": 1, "昨日": 1, "yesterday": 1,
		"前天": 2, "大前天": 3,
		"明天": -1, "明日": -1, "tomorrow": -1, "后天": -2, "後天": -2,
	}
)

// namedDay returns the days since 1970 of a word such as "yesterday".
func (c calendar) namedDay(word string) (int64, bool) {
	back, ok := daysBack[word]
	return daysOf(c.fetched.In(c.location())) - back, ok && !c.fetched.IsZero()
}

// ago reads "2 hours ago", 3天前 and 刚刚.
func (c calendar) ago(s string) (time.Time, bool) {
	now := c.fetched.Truncate(time.Second).In(c.location())
	if c.fetched.IsZero() {
		return now, false
	}
	if justNow.MatchString(s) {
		return now, true
	}
	m := chineseAgo.FindStringSubmatch(s)
	if m == nil {
		m = englishAgo.FindStringSubmatch(s)
	}
	// 2024年前 is "before 2024".
	if m == nil || m[2] == "年" && isDigits(m[1]) && len(m[1]) > 2 {
		return now, false
	}
	for _, unit := range timeUnits {
		if strings.Contains(" "+unit.words+" ", " "+m[2]+" ") {
			return unit.before(now, m[1])
		}
	}
	return now, false
}

// before goes back from t by an amount of the unit, as a page words it.
func (u timeUnit) before(t time.Time, amount string) (time.Time, bool) {
	const day, month = 24 * time.Hour, 30 * 24 * time.Hour
	if amount == "半" || strings.HasPrefix(amount, "half") {
		if u.months < 2 {
			return t.Add(-(u.length + time.Duration(u.days)*day + time.Duration(u.months)*month) / 2), true
		}
		amount, u.months = "1", u.months/2
	}
	n, ok := countOf(amount)
	then := t.AddDate(0, -n*u.months, 0)
	if then.Day() != t.Day() { // a month before 31 March is the end of February
		then = then.AddDate(0, 0, -then.Day())
	}
	then = then.AddDate(0, 0, -n*u.days).Add(-time.Duration(n) * u.length)
	return then, ok && then.Year() >= 1000
}

// countOf reads digits, "an", or a Chinese number under a hundred.
func countOf(s string) (int, bool) {
	if n, err := strconv.Atoi(s); err == nil {
		return n, true
	}
	if strings.HasSuffix(s, " ") {
		return 1, true
	}
	tens, ones := 0, 0
	for _, r := range strings.NewReplacer("两", "二", "兩", "二").Replace(s) {
		switch {
		case r == '十' && tens == 0:
			tens, ones = max(ones, 1), 0
		case r == '十' || ones != 0: // 两三天 is "two or three days"
			return 0, false
		default:
			ones = 1 + strings.IndexRune("一二三四五六七八九", r)/len("一")
		}
	}
	return 10*tens + ones, true
}
