package redact

import (
	"maps"
	"slices"

	"github.com/handoff-dataset/handoff-dataset/internal/redaction/sieve"
)

// rule is one way to find something. The matcher calls check wherever one of
// the anchors occurs. A check reports finds through the matcher, and returns
// the offset before which the rule need not be tried again.
//
// A check looks at a bounded stretch of text, or else moves that offset past
// what it read. That keeps the time linear.
type rule struct {
	name    string
	anchors []string
	anyCase bool
	check   func(m *matcher, start, end int) (resume int)
}

// rules is the table of all rules with fixed anchors. Those of tokens come from [tokenFormats].
var rules = append(tokenRules(),
	rule{name: "jwt", anchors: []string{"eyJ"}, check: (*matcher).jwt},
	rule{name: "slack-webhook", anchors: []string{"hooks.slack.com/"}, check: (*matcher).slackWebhook},
	rule{name: rulePrivateKey, anchors: []string{"PRIVATE KEY"}, check: (*matcher).privateKey},
	rule{name: rulePrivateKey, anchors: keyOpenings, check: (*matcher).bareKey},
	rule{name: ruleNamed, anchors: nameAnchors, anyCase: true, check: (*matcher).namedValue},
	rule{name: ruleURLSecret, anchors: []string{"sig=", "Signature=", "tkn="}, check: (*matcher).namedValue},
	rule{name: ruleOption, anchors: slices.Sorted(maps.Keys(secretArguments)), check: (*matcher).secretArgument},
	rule{name: ruleOption, anchors: []string{" -u", " --user", " --proxy-user"}, check: (*matcher).loginOption},
	rule{name: ruleOption, anchors: []string{"curl -"}, check: (*matcher).groupedLoginOption},
	rule{name: ruleHeader, anchors: []string{" -b "}, check: (*matcher).cookieOption},
	rule{name: ruleConfig, anchors: configAnchors, check: (*matcher).config},
	rule{name: ruleURLSecret, anchors: []string{"@tcp("}, check: (*matcher).dataSource},
	rule{name: "url", anchors: []string{"://"}, check: (*matcher).url},
	rule{name: ruleEndpoint, anchors: []string{"/v1", "/api/", "/chat/completions"}, check: (*matcher).bareEndpoint},
	rule{name: ruleEndpoint, anchors: []string{"base_url", "api_base"}, anyCase: true, check: (*matcher).namedEndpoint},
	rule{name: ruleHome, anchors: homeAnchors, anyCase: true, check: (*matcher).homePath},
	rule{name: ruleHome, anchors: []string{"/-home-", "/-Users-", "C--Users-"}, check: (*matcher).encodedHome},
	rule{name: ruleHome, anchors: []string{"~"}, check: (*matcher).tildePath},
	rule{name: ruleHome, anchors: []string{"pytest-of-"}, check: (*matcher).pytestFolder},
	rule{name: "email", anchors: []string{"@"}, check: (*matcher).email},
)

// Names of rules that have several rows, or no fixed anchor.
const (
	rulePrivateKey   = "private-key"
	ruleNamed        = "named-secret"
	ruleHeader       = "auth-header"
	ruleURLSecret    = "url-secret"
	ruleOption       = "command-option"
	ruleConfig       = "agent-config"
	ruleEndpoint     = "model-endpoint"
	ruleHome         = "home-path"
	ruleBase64       = "base64-token"
	ruleLiteral      = "literal"
	ruleLearntSecret = "learnt-secret"
	ruleLearntHost   = "learnt-host"
	ruleLearntUser   = "learnt-account"
	ruleReviewed     = "reviewed-value"
)

// ruleAnchors returns the anchors of all rules. The id of each is its rule's index.
func ruleAnchors() (anchors []sieve.Anchor) {
	for id, r := range rules {
		for _, text := range r.anchors {
			anchors = append(anchors, sieve.Anchor{Text: text, AnyCase: r.anyCase, ID: id})
		}
	}
	return anchors
}
