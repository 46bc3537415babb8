package jsonscan

// Offset returns where the value starts in the parsed text. After a parse with
// [Parser.Repairs] it refers to the repaired copy instead.
func (v Value) Offset() int {
	if v.parser == nil {
		return 0
	}
	return int(v.parser.nodes[v.index].start)
}
