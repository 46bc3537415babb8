package logs

import "github.com/handoff-dataset/handoff-dataset/internal/jsonscan"

// object is a JSON object that is put together from parts. It is nil until it has a member.
type object []byte

// set adds a member, unless its value is nil.
func (o *object) set(name string, value []byte) {
	if value == nil {
		return
	}
	unclosed := []byte{'{'}
	if *o != nil {
		unclosed = (*o)[:len(*o)-1]
	}
	*o = append(append(append(jsonscan.AppendQuoted(jsonscan.Comma(unclosed), []byte(name)), ':'), value...), '}')
}

// setText adds a string, unless it is empty.
func (o *object) setText(name, text string) {
	if text != "" {
		o.set(name, jsonscan.AppendQuoted(nil, []byte(text)))
	}
}

// setTexts adds an array of strings, unless it is empty.
func (o *object) setTexts(name string, texts ...string) {
	array := []byte{'['}
	for _, text := range texts {
		array = jsonscan.AppendQuoted(jsonscan.Comma(array), []byte(text))
	}
	if len(texts) > 0 {
		o.set(name, append(array, ']'))
	}
}
