package redact_test

import (
	"fmt"
	"log"
	"regexp"

	"github.com/handoff-dataset/handoff-dataset/redact"
)

func ExampleRedactor_Text() {
	r := redact.New(redact.Options{Literals: []string{"Bluebird"}})
	fmt.Println(r.Text("POST http://10.0.0.5:8000/v1/chat/completions from /home/ada/Bluebird"))
	// Output: POST <REDACTED_ENDPOINT> from /home/<REDACTED_USER>/<REDACTED_LITERAL>
}

func ExampleRedactor_JSON() {
	doc := `{"llm": {"api_key": "tulip7", "top_p": 1.0}, "arguments": "{\"path\": \"C:\\\\Users\\\\ada\"}"}`
	out, err := redact.New(redact.Options{}).JSON(nil, []byte(doc))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(string(out))
	// Output: {"llm":{"api_key":"<REDACTED_CREDENTIAL>","top_p":1.0},"arguments":"{\"path\": \"C:\\\\Users\\\\<REDACTED_USER>\"}"}
}

func ExampleRedactor_Scan() {
	redact.New(redact.Options{}).Scan([]byte("password='hunter22' # ask ada@acme.io"), func(m redact.Match) {
		if !m.Secret {
			before, _ := m.Context(40)
			fmt.Printf("%s: %s%s\n", m.Code, before, m.Value)
		}
	})
	// Output: email: password='[hidden]' # ask ada@acme.io
}

func ExampleLearnt() {
	var learnt redact.Learnt
	if err := learnt.ObserveJSON([]byte(`{"run_dir": "/home/black/runs", "base_url": "http://node7:8000/v1"}`)); err != nil {
		log.Fatal(err)
	}
	r := redact.New(redact.Options{Learnt: learnt})
	fmt.Println(r.Text("black@node7:~$ plot --color black"))
	fmt.Println(r.Tally().Flags())
	// Output:
	// <REDACTED_USER>@<REDACTED_ENDPOINT>:~$ plot --color black
	// map[account_name:1 email:0 possible_credential:0]
}

func ExampleRedactor_ScanJSON() {
	doc := `{"llm": {"api_key": "tulip7"}, "steps": [{"output": "cd /home/ada"}]}`
	err := redact.New(redact.Options{}).ScanJSON([]byte(doc), func(m redact.Match) {
		fmt.Println(m.Code, m.Rule, m.Path)
	})
	if err != nil {
		log.Fatal(err)
	}
	// Output:
	// leftover_credential agent-config $.llm.api_key
	// leftover_user home-path $.steps[0].output
}

func ExampleRule() {
	badge := redact.Rule{ID: "lab-badge", Regex: regexp.MustCompile(`badge (\d{6})`), Keywords: []string{"badge"}}
	r := redact.New(redact.Options{Rules: []redact.Rule{badge}})
	fmt.Println(r.Text("GET /door?who=badge%20491207"), r.Tally().Matched("lab-badge"))
	// Output: GET /door?who=badge%20<REDACTED_CREDENTIAL> true
}
