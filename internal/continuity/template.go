package continuity

// systemKeys are those of a submission's "system" in the published files. Only they are exported.
var systemKeys = []string{"provider", "model", "modelVersion", "temperature", "runAt", "host", "retryPolicy"}

// Template returns a submission with every answer blank, ready to be encoded as JSON.
func (b *Benchmark) Template() any {
	var system object[any]
	for _, key := range systemKeys {
		system = append(system, member[any]{Key: key})
	}
	blank := byField(b, func(field Field) any {
		if field.Single {
			return ""
		}
		return []string{}
	})
	var answers []object[any]
	for c, condition := range b.slots() {
		answers = append(answers, object[any]{{"caseId", c.ID}, {"condition", condition.ID}, {"answer", blank}})
	}
	return object[any]{{"benchmarkVersion", b.Version}, {"system", system}, {"answers", answers}}
}
