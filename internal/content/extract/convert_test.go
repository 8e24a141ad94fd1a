package extract

import (
	"html"
	"math"
	"testing"
	"time"

	"golang.org/x/text/language"
	"golang.org/x/text/message"
	"pgregory.net/rapid"
)

func TestConversions(t *testing.T) {
	const no = "problem"
	for keys, cases := range map[string]map[string]string{
		`type="int"`: {
			"007": "7", "1,234": "1234", "1,234.00": "1234", "１，２３４": "1234", "−5": "-5", "-$5": "-5", "$-5": "-5", "+5": "5",
			"1.1万": "11000", "1.234万": "12340", "3亿元": "300000000", "2万亿": "2000000000000", "12,34,567": "1234567", "1.234.567": "1234567",
			"1'234": "1234", "0.0": "0", "-9223372036854775808": "-9223372036854775808", " ": "NULL",
			"9223372036854775808": no, "1.000": no, "1.5": no, "10-20": no, "10 20": no, "3万5": no, "1万+": "10000", "约100": no, "5M": no,
			"1,23": no, "1234,567": no, "0,123": no, "5-": no, "--5": no, "-": no, "<5": no, "A5": no, "1,,234": no, "1e999": no, "ALL-5": no,
		},
		`type="float"`: {
			"1,234.50": "1234.5", "1.234,50 €": "1234.5", "1\u202f234,5": "1234.5", "￥99": "99", "$.5": "0.5", "Rs.5": "5", "1.234": "1.234",
			"HK$ 12.5": "12.5", "1.5e-3": "0.0015", "１２．５": "12.5",
			"1,5": no, "NaN": no, "Inf": no, "0x10": no, "1.2.3": no, "1e999": no, "$5 $6": no, "5%": "5", "-7.5 %": "-7.5", "$5%": no, "12 kr": "12", "1.2w": "12000", "10W+": "100000", "60W": no, "5kg": no,
			"1.5k": "1500", "100+": "100", "5 KRW": "5", "...5": no,
		},
		`type="float", decimal=","`: {"1,5": "1.5", "1.234": "1234", "1,234": "1.234", "1.5": no, "1,234.50": no},
		`type="int", decimal="."`:   {"1.000": "1", "1.234,00": no},
		`type="bool"`:               {"Yes": "1", "否": "0", "2": no},
		`type="date"`: {
			"2024年3月5日": "2024-03-05", "２０２４年０３月０５日 星期二 14:30": "2024-03-05", "2024年3月5日14时30分": "2024-03-05",
			"2024年3月5日(火)": "2024-03-05", "2024. 3. 5.": "2024-03-05", "5 March 2024": "2024-03-05", "5th of March, 2024": "2024-03-05",
			"Sept. 5, 2024 at 3:04 PM EST": "2024-09-05", "05-Mar-2024": "2024-03-05", "2024-03-05T23:59:59.123-08:00": "2024-03-05",
			"2024-03-05 00:00:00": "2024-03-05", "13/04/2024": "2024-04-13", "04/13/2024": "2024-04-13", "4/4/2024": "2024-04-04",
			"1969-12-31": "1969-12-31", "/Date(1709600000000)/": "2024-03-05",
			"03/04/2024": no, "3.4.2024": no, "13/04/24": no, "2023-02-29": no, "2024-13-01": no, "0000-00-00": no, "0001-01-01": no, "2024": no,
			"2024年3月": "2024-03-01", "Sep. 2024": "2024-09-01", "2024-03": "2024-03-01", "03/2024": "2024-03-01", "2023-24": no,
			"3天前": "2024-03-28", "yesterday at 5 pm": "2024-03-30", "12:30, 5 March 2024": "2024-03-05", "一个月前": "2024-02-29",
			"3月5日": no, "1709600000": no, "2024-03-05 to 2024-03-09": no, "5 Marsh 2024": no, "2024-03-051": no, "1-5 March 2024": no,
		},
		`type="datetime"`: {
			"2024-03-05": "2024-03-05T00:00:00Z", "2024-03-05T23:59:59.123-08:00": "2024-03-06T07:59:59.123Z",
			"2024-03-05T12:30Z": "2024-03-05T12:30:00Z", "Tue, 05 Mar 2024 12:30:00 GMT": "2024-03-05T12:30:00Z",
			"Tue Mar 05 12:30:00 +0800 2024": "2024-03-05T04:30:00Z", "05-Mar-2024 12:30": "2024-03-05T12:30:00Z",
			"Sept. 5, 2024 at 12:04 AM EST": "2024-09-05T05:04:00Z", "12:30, 5 October 2024": "2024-10-05T12:30:00Z",
			"20240305T123000Z": "2024-03-05T12:30:00Z", "20240305123001": "2024-03-05T12:30:01Z",
			"2024-03-05 12:30 GMT+8": "2024-03-05T04:30:00Z", "2024-03-05 12:30:00 +0530": "2024-03-05T07:00:00Z",
			"/Date(1709600000123)/": "2024-03-05T00:53:20.123Z", "March 5, 2024 3pm": "2024-03-05T15:00:00Z",
			"2 hours ago": "2024-03-31T18:00:00Z", "an hour ago": "2024-03-31T19:00:00Z", "5m ago": "2024-03-31T19:55:00Z",
			"just now": "2024-03-31T20:00:00Z", "Yesterday": "2024-03-30T00:00:00Z", "half a year ago": "2023-09-30T20:00:00Z",
			"2024-03-05 12:30 CST": no, "2024-03-05 25:00": no, "2024-03-05 9:00-11:00": no, "12:30": no, "03/04/2024 12:30": no,
			"2 parsecs ago": no, "999999 years ago": no, "1000年前": no, "两三天前": no,
		},
		`type="datetime", zone="+08:00"`: {
			"2024年3月5日14时30分": "2024-03-05T06:30:00Z", "2024年3月5日 星期二 下午2:30": "2024-03-05T06:30:00Z",
			"2024-03-05 12:30 CST": "2024-03-05T04:30:00Z", "2024-03-05T12:30:00Z": "2024-03-05T12:30:00Z",
			"昨天 12:30": "2024-03-31T04:30:00Z", "昨天12:30": "2024-03-31T04:30:00Z", "前天": "2024-03-29T16:00:00Z",
			"刚刚": "2024-03-31T20:00:00Z", "5分钟前": "2024-03-31T19:55:00Z", "半小时前": "2024-03-31T19:30:00Z",
			"二十三天前": "2024-03-08T20:00:00Z", "2 个月前": "2024-01-31T20:00:00Z",
		},
		`type="datetime", zone="Europe/Berlin"`: {"2024-07-01 12:00": "2024-07-01T10:00:00Z", "2024-01-01 12:00": "2024-01-01T11:00:00Z"},
		`type="date", zone="+08:00"`:            {"今天": "2024-04-01", "3天前": "2024-03-29"},
		`type="date", format="dmy"`:             {"03/04/2024": "2024-04-03", "3.4.99": "1999-04-03", "03042024": "2024-04-03", "2024-03-04": "2024-03-04", "04/13/2024": no},
		`type="date", format="mdy"`:             {"03/04/24": "2024-03-04"},
		`type="date", format="ymd"`:             {"24年3月5日": "2024-03-05"},
		`type="date", format="unix"`:            {"1709600000": "2024-03-05", "-1": "1969-12-31", "1709600000000": no, "nan": no},
		`type="date", format="unix_ms"`:         {"1709600000000": "2024-03-05"},
	} {
		for text, want := range cases {
			p := htmlPage("<p>" + html.EscapeString(text))
			same(t, keys+" "+text, want, valueOf(t, `{css="p", `+keys+`}`, p))
		}
	}
}

func TestNumbersOfEveryLocale(t *testing.T) {
	marks := map[string]string{"en": ".", "en-IN": ".", "de-CH": ".", "de": ",", "fr": ",", "ru": ","}
	rapid.Check(t, func(t *rapid.T) {
		n := rapid.Int64().Draw(t, "n")
		for locale, mark := range marks {
			text := message.NewPrinter(language.MustParse(locale)).Sprintf("%d", n)
			if got, err := readInt(text, mark); got != n || err != nil {
				t.Fatalf("%s in %s: %d, %v", text, locale, got, err)
			}
		}
	})
}

// Whichever way a date is written, it is read rightly or not at all.
func TestDatesAreNeverGuessed(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		at := time.Unix(rapid.Int64Range(-1e9, 4e9).Draw(t, "at"), 0).In(time.FixedZone("", -8*3600))
		for layout, sure := range map[string]bool{
			time.RFC3339: true, time.RFC1123Z: true, "2006年1月2日": true, "January 2, 2006": true, "20060102": true,
			"2/1/2006": at.Day() > 12, "01/02/2006": at.Day() > 12, "06-01-02": false, "2 Jan 06": false,
		} {
			got, err := readDate(at.Format(layout), "", time.UTC, false)
			if err == nil && got != daysOf(at) || err != nil && sure {
				t.Fatalf("%s: %d, %v", at.Format(layout), got, err)
			}
		}
	})
}

func FuzzConvert(f *testing.F) {
	for _, seed := range []string{"-¥1,234.50", "1.2万", "1.234,5e3", "2024年3月5日", "Mar 5th, 2024 3:04 pm", "/Date(1)/", "03042024"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, s string) {
		for _, mark := range []string{"", ".", ","} {
			i, errInt := readInt(s, mark)
			x, errFloat := readFloat(s, mark)
			if errInt == nil && (errFloat != nil || float64(i) != x) || math.IsNaN(x) || math.IsInf(x, 0) {
				t.Errorf("%q is the int %d and the float %v, %v", s, i, x, errFloat)
			}
		}
		for _, format := range append([]string{""}, dateFormats...) {
			if days, err := readDate(s, format, time.UTC, true); err == nil && (days < -354286 || days > 2932896) {
				t.Errorf("%q is day %d, outside the years 1000 to 9999", s, days)
			}
		}
	})
}
