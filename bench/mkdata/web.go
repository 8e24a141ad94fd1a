package main

import (
	"fmt"
	"math/rand/v2"
	"strconv"
)

const urlsPerHost = 1000

// web numbers the URLs of an invented web, about 70 bytes each, such as
// https://www.kobe17.test/ratu/2019/nisa-tepomu-gale-1234567.html.
type web struct {
	urls  int
	words []string
}

func newWeb(urls int) web {
	const consonants, vowels = "bcdfghklmnprstvw", "aeiou"
	w := web{urls: urls, words: make([]string, 1<<14)}
	rng := rand.New(rand.NewPCG(1, 1))
	for i := range w.words {
		for range 2 + rng.IntN(3) {
			w.words[i] += fmt.Sprintf("%c%c", consonants[rng.IntN(len(consonants))], vowels[rng.IntN(len(vowels))])
		}
	}
	return w
}

func (w web) hosts() int { return max(1, w.urls/urlsPerHost) }

func (w web) word(n uint64) string { return w.words[n%uint64(len(w.words))] }

// url returns a host's nth URL. Those from urlsPerHost on are not seeds.
func (w web) url(host, n int) string {
	rng := rand.NewPCG(uint64(host), uint64(n))
	bits := rng.Uint64()
	return "https://www." + w.word(uint64(host)) + strconv.Itoa(host) + ".test/" + w.word(uint64(host)+bits%8) + "/" +
		strconv.Itoa(2010+int(bits>>3%16)) + "/" + w.word(bits>>8) + "-" + w.word(bits>>22) + "-" + w.word(bits>>36) + "-" + strconv.Itoa(n) + ".html"
}
