package testenv

import "testing"

// PDFToText returns Poppler's command that reads the words of a PDF.
func PDFToText(t testing.TB) string {
	t.Helper()
	return program(t, "needs pdftotext on PATH, from poppler-utils", "pdftotext")
}
